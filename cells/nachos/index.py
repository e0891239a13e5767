"""The word index of a store: SQLite's FTS5, in the cache, brought up to date at every use."""

import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from cells.home import Home
from cells.home.disk import make_folder
from cells.home.text import cache_key
from cells.nachos.document import Markdown
from cells.nachos.terms import indexed

T = TypeVar("T")

TOKENIZER = "tokenize = \"porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'\""
SCHEMA = f"""
PRAGMA synchronous = OFF;
PRAGMA temp_store = MEMORY;
BEGIN IMMEDIATE;
CREATE VIRTUAL TABLE IF NOT EXISTS entries USING fts5(text, category, {TOKENIZER});
CREATE VIRTUAL TABLE IF NOT EXISTS places USING fts5vocab(entries, instance);
CREATE VIRTUAL TABLE IF NOT EXISTS counts USING fts5vocab(entries, col);
CREATE TABLE IF NOT EXISTS lengths (id INTEGER PRIMARY KEY, words INTEGER);
CREATE TABLE IF NOT EXISTS source (checksum TEXT, average REAL);
CREATE VIRTUAL TABLE temp.prompt USING fts5(word, {TOKENIZER});
CREATE VIRTUAL TABLE temp.stems USING fts5vocab(temp, prompt, instance);
"""


class Index:
    """Entries are named by their `content_id`. A field is "text" or "category"."""

    def __init__(self, database: sqlite3.Connection, document: Markdown):
        self._database = database
        self.size = len(document.entries)
        database.executescript(SCHEMA)
        checksum = cache_key(document.data)
        if database.execute("SELECT checksum FROM source").fetchone() != (checksum,):
            self._follow(document, checksum)
        self.average_length: float = database.execute("SELECT average FROM source").fetchone()[0] or 1

    def stems(self, words: list[str]) -> dict[str, str]:
        """Each stem, in order, with the first word that has it."""
        self._database.executemany("INSERT INTO prompt (rowid, word) VALUES (?, ?)", enumerate(words))
        stems: dict[str, str] = {}
        for stem, position in self._database.execute("SELECT term, doc FROM stems ORDER BY doc, offset"):
            stems.setdefault(stem, words[position])
        return stems

    def candidates(self, expression: str) -> Iterator[int]:
        """Every entry that matches, best first by FTS5's own rough score."""
        found = "SELECT rowid FROM entries WHERE entries MATCH ? ORDER BY bm25(entries)"
        return (entry for (entry,) in self._database.execute(found, (expression,)))

    def lengths(self, entries: Collection[int]) -> dict[int, int]:
        return dict(self._database.execute(f"SELECT id, words FROM lengths WHERE id IN {_list(entries)}"))

    def holders(self, first: str, last: str) -> dict[str, int]:
        """By field, how many entries hold a stem from `first` to `last`."""
        counted = "SELECT col, sum(doc) FROM counts WHERE term BETWEEN ? AND ? GROUP BY col"
        return dict(self._database.execute(counted, (first, last)))

    def places(self, first: str, last: str, entries: Collection[int]) -> list[tuple[int, str, int]]:
        """Entry, field and word position of each use of those stems in these entries."""
        uses = f"SELECT doc, col, offset FROM places WHERE term BETWEEN ? AND ? AND doc IN {_list(entries)}"
        return self._database.execute(uses, (first, last)).fetchall()

    def _follow(self, document: Markdown, checksum: str) -> None:
        run = self._database.execute
        wanted = {entry.content_id: entry for entry in document.entries}
        known = {row for (row,) in run("SELECT id FROM lengths")}
        for row in sorted(known - wanted.keys()):
            run("DELETE FROM entries WHERE rowid = ?", (row,))
            run("DELETE FROM lengths WHERE id = ?", (row,))
        for row in sorted(wanted.keys() - known):
            entry = wanted[row]
            text = indexed(f"{entry.title}\n{entry.body}")
            # Every entry of a project would match its name, and the default category names nothing.
            category = indexed(entry.category) if entry.has_topic else ""
            run("INSERT INTO entries (rowid, text, category) VALUES (?, ?, ?)", (row, text, category))
            run("INSERT INTO lengths VALUES (?, ?)", (row, len(text.split())))
        run("DELETE FROM source")
        run("INSERT INTO source SELECT ?, avg(words) FROM lengths", (checksum,))


def with_index(home: Home, store: Path, document: Markdown, use: Callable[[Index], T]) -> T:
    def open_and_use(database: str) -> T:
        with closing(sqlite3.connect(database, timeout=home.lock_wait, isolation_level=None)) as connection:
            result = use(Index(connection, document))
            connection.execute("COMMIT")
            return result

    path = home.cache / f"index-{cache_key(SCHEMA.encode() + bytes(store))}.db"
    try:
        make_folder(path.parent)
        path.touch(0o600)
        return open_and_use(str(path))
    except (OSError, sqlite3.Error) as error:
        # It is only a cache: a damaged one goes, and without one we still answer.
        if not isinstance(error, OSError | sqlite3.OperationalError):
            with suppress(OSError):
                path.unlink()
        return open_and_use(":memory:")


def _list(entries: Collection[int]) -> str:
    return f"({','.join(map(str, entries))})"
