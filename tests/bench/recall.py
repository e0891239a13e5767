"""Recall@5 of both rankers: python -m tests.bench.recall RECALL.jsonl

Each line of the file is a store: {id, entries: [{title, category, body}], queries: [{text, gold}]}.
"""

import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

from cells.home import Home
from cells.nachos import Memory, Note


def recalls(store, folder, ranker):
    memory = Memory(Home(folder / store["id"]))
    memory.path.parent.mkdir(parents=True, exist_ok=True)
    memory.path.write_text(
        "\n".join(Note(e["title"], e["category"], e["body"]).markdown() for e in store["entries"])
    )
    for query in store["queries"]:
        found = {ranked.entry.title for ranked in memory.rank(query["text"], ranker).ranked}
        yield len(found & set(query["gold"])) / len(set(query["gold"]))


def main(path):
    stores = [json.loads(line) for line in Path(path).read_text().splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        for ranker in ("tfidf", "bm25"):
            by_store = [list(recalls(store, Path(scratch), ranker)) for store in stores]
            everything = [recall for store in by_store for recall in store]
            each = " ".join(f"{statistics.mean(store):.3f}" for store in by_store)
            print(
                f"{ranker:6} recall@5 {statistics.mean(everything):.3f} of {len(everything)}; by store: {each}"
            )


if __name__ == "__main__":
    main(sys.argv[1])
