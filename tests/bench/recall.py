"""How well prefetch chooses: python -m tests.bench.recall FILE.jsonl [--held-out]

Each line of the file is a store: {id, entries: [{title, category, body}], queries: [{text, gold, also}]}.
`gold` are the titles that a prompt needs, and `also` those that do no harm.

With --held-out, the constants are chosen on all stores but one and measured on that one, for each in turn.
"""

import itertools
import json
import os
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from cells.home import Home
from cells.nachos import Memory, Note, bm25, prefetch, terms

SCORING = {
    (bm25, "TITLE_WEIGHT"): (0.5, 1),
    (bm25, "SUMMARY_WEIGHT"): (0, 0.25, 0.5),
    (terms, "COMMON_WEIGHT"): (0.25, 0.5),
}
CHOOSING = {
    (prefetch, "CLEAR_SCORE"): (0.7, 0.75, 0.8, 0.85, 0.9),
    (prefetch, "SHARE_OF_BEST"): (0.65, 0.7, 0.75, 0.8),
}
LEAST_RIGHT, MOST_NEEDLESS, LEAST_PRECISION = 0.68, 0.40, 0.48


def memory_of(store, folder):
    memory = Memory(Home(folder / store["id"]))
    memory.path.parent.mkdir(parents=True, exist_ok=True)
    notes = (Note(entry["title"], entry["category"], entry["body"]) for entry in store["entries"])
    memory.path.write_text("\n".join(note.markdown() for note in notes))
    return memory


def tally(queries, results):
    counts = Counter()
    for query, result in zip(queries, results, strict=True):
        gold, also = set(query["gold"]), set(query.get("also", ()))
        inlined = {entry.title for entry in result.inlined}
        counts.update(inlined=len(inlined), useful=len(inlined & (gold | also)))
        if gold:
            ranked = {match.entry.title for match in result.ranked}
            counts.update(needing=1, right=bool(inlined & gold), recall=len(ranked & gold) / len(gold))
        elif not also:
            counts.update(needing_nothing=1, needless=bool(inlined))
    return counts


def figures(counts):
    return {
        "right": counts["right"] / counts["needing"],
        "needless": counts["needless"] / (counts["needing_nothing"] or 1),
        "precision": counts["useful"] / (counts["inlined"] or 1),
        "recall@5": counts["recall"] / counts["needing"],
    }


def report(name, counts):
    print(f"{name:22}", "  ".join(f"{figure} {value:.3f}" for figure, value in figures(counts).items()))


def merit(counts):
    """Mostly the margin on the target that is worst met, and a little the other two."""
    found = figures(counts)
    margins = (
        found["right"] - LEAST_RIGHT,
        MOST_NEEDLESS - found["needless"],
        found["precision"] - LEAST_PRECISION,
    )
    return min(margins) + statistics.fmean(margins) / 5


def settings_from(grid):
    """Sets each combination in turn, and yields it."""
    for values in itertools.product(*grid.values()):
        patches = [patch.object(*constant, value) for constant, value in zip(grid, values, strict=True)]
        for each in patches:
            each.start()
        yield values
        for each in patches:
            each.stop()


def held_out(stores, memories):
    trials = {}
    for scoring in settings_from(SCORING):
        ranked = [
            [
                [match._replace(inlined=False) for match in memory.rank(query["text"]).ranked]
                for query in store["queries"]
            ]
            for store, memory in zip(stores, memories, strict=True)
        ]
        for choosing in settings_from(CHOOSING):
            trials[scoring + choosing] = [
                tally(
                    store["queries"], [prefetch.inline_relevant(matches, 1500, None, ()) for matches in own]
                )
                for store, own in zip(stores, ranked, strict=True)
            ]
    total = Counter()
    for left_out, store in enumerate(stores):
        others = {
            values: sum(counts[:left_out] + counts[left_out + 1 :], Counter())
            for values, counts in trials.items()
        }
        chosen = max(others, key=lambda values, others=others: merit(others[values]))
        report(store["id"], trials[chosen][left_out])
        print(" " * 22, "chosen on the others:", chosen)
        total += trials[chosen][left_out]
    report("held out, together", total)


def as_shipped(stores, memories):
    for ranker in ("tfidf", "bm25"):
        total = Counter()
        for store, memory in zip(stores, memories, strict=True):
            counts = tally(
                store["queries"], [memory.rank(query["text"], ranker) for query in store["queries"]]
            )
            report(f"  {store['id']}", counts)
            total += counts
        report(ranker, total)


def main(path, *flags):
    stores = [json.loads(line) for line in Path(path).read_text().splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        memories = [memory_of(store, Path(scratch)) for store in stores]
        (held_out if "--held-out" in flags else as_shipped)(stores, memories)


if __name__ == "__main__":
    main(*sys.argv[1:])
