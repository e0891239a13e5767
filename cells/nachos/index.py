"""The word index of some entries: SQLite's FTS5, brought up to date at every use."""

import sqlite3
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from cells.home import Home, Refusal
from cells.home.folders import make_folder
from cells.home.sessions import is_time_to_prune
from cells.home.text import cache_key
from cells.nachos.entries import Entry
from cells.nachos.places import PRIVATE_INDEXES
from cells.nachos.prefetch import NotIndexed
from cells.nachos.shelf import Shelf
from cells.nachos.terms import Term, indexed

T = TypeVar("T")

KEPT_UNUSED_FOR = 7 * 86400
BYTES_A_DELETION = 100  # deleting a row takes about as long as indexing this much
TOKENIZER = "tokenize = \"porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'\""
SCHEMA = f"""
PRAGMA synchronous = OFF;
PRAGMA temp_store = MEMORY;
BEGIN IMMEDIATE;
CREATE VIRTUAL TABLE IF NOT EXISTS entries USING fts5(text, title, category, {TOKENIZER});
CREATE VIRTUAL TABLE IF NOT EXISTS places USING fts5vocab(entries, instance);
CREATE VIRTUAL TABLE IF NOT EXISTS counts USING fts5vocab(entries, col);
CREATE TABLE IF NOT EXISTS lengths (id INTEGER PRIMARY KEY, words INTEGER, opening INTEGER);
CREATE TABLE IF NOT EXISTS source (checksum TEXT, average REAL);
CREATE VIRTUAL TABLE temp.prompt USING fts5(word, {TOKENIZER});
CREATE VIRTUAL TABLE temp.stems USING fts5vocab(temp, prompt, instance);
"""


class Length(NamedTuple):
    words: int
    opening: int  # how many of them are the title and the summary


class Index:
    """Holds exactly the shelf's entries, other projects' too, for as long as its transaction is open.

    A row is named by its entry's `content_id`, a fingerprint of the entry's bytes. So a row is never out
    of date: it is wanted or it is not, and catching up only adds and deletes rows. A field is "text" (the
    title and the body), "title" or "category".
    """

    def __init__(self, database: sqlite3.Connection, shelf: Shelf, most_indexed: int | None):
        self._database = database
        self._most_indexed = most_indexed
        self.size = len(shelf.document.entries) + len(shelf.borrowed)
        database.executescript(SCHEMA)
        if database.execute("SELECT checksum FROM source").fetchone() != (shelf.checksum,):
            self._catch_up([*shelf.document.entries, *shelf.borrowed], shelf.checksum)
        self.average_length: float = database.execute("SELECT average FROM source").fetchone()[0] or 1

    def stems(self, terms: Sequence[Term]) -> dict[str, Term]:
        """Each stem, in order, with the first term that has it."""
        words = enumerate(term.word for term in terms)
        self._database.executemany("INSERT INTO prompt (rowid, word) VALUES (?, ?)", words)
        stems: dict[str, Term] = {}
        for stem, position in self._database.execute("SELECT term, doc FROM stems ORDER BY doc, offset"):
            stems.setdefault(stem, terms[position])
        return stems

    def candidates(self, terms: Sequence[Term]) -> Iterator[int]:
        """Every entry that has one of the terms, best first by FTS5's own rough score."""
        expression = " OR ".join(f'"{term.word}"' + "*" * term.is_prefix for term in terms)
        query = "SELECT rowid FROM entries WHERE entries MATCH ? ORDER BY bm25(entries)"
        return (entry for (entry,) in self._database.execute(query, (expression,)))

    def lengths(self, entries: Collection[int]) -> dict[int, Length]:
        rows = self._database.execute(f"SELECT id, words, opening FROM lengths WHERE id IN {_list(entries)}")
        return {row: Length(words, opening) for row, words, opening in rows}

    def holders(self, first: str, last: str) -> dict[str, int]:
        """By field, how many entries hold a stem from `first` to `last`."""
        query = "SELECT col, sum(doc) FROM counts WHERE term BETWEEN ? AND ? GROUP BY col"
        return dict(self._database.execute(query, (first, last)))

    def places(self, first: str, last: str, entries: Collection[int]) -> list[tuple[int, str, int]]:
        """Entry, field and word position of each use of those stems in these entries."""
        query = f"SELECT doc, col, offset FROM places WHERE term BETWEEN ? AND ? AND doc IN {_list(entries)}"
        return self._database.execute(query, (first, last)).fetchall()

    def _catch_up(self, entries: Sequence[Entry], checksum: str) -> None:
        run = self._database.execute
        wanted = {entry.content_id: entry for entry in entries}
        known = {row for (row,) in run("SELECT id FROM lengths")}
        stale, missing = known - wanted.keys(), wanted.keys() - known
        work = len(stale) * BYTES_A_DELETION + sum(wanted[row].size for row in missing)
        if self._most_indexed is not None and work > self._most_indexed:
            raise NotIndexed(f"{len(missing):,} entries are not in it yet")
        for row in sorted(stale):
            run("DELETE FROM entries WHERE rowid = ?", (row,))
            run("DELETE FROM lengths WHERE id = ?", (row,))
        for row in sorted(missing):
            self._add(row, wanted[row])
        run("DELETE FROM source")
        run("INSERT INTO source SELECT ?, avg(words) FROM lengths", (checksum,))

    def _add(self, row: int, entry: Entry) -> None:
        title = indexed(entry.title)
        body = indexed(entry.body)
        text = f"{title}\n{body}"
        opening = len(title.split()) + len(body.partition("\n")[0].split())
        # Every entry of a project would match its name, and the default category names nothing.
        category = indexed(entry.category) if entry.has_topic else ""
        insert = "INSERT INTO entries (rowid, text, title, category) VALUES (?, ?, ?, ?)"
        self._database.execute(insert, (row, text, title, category))
        self._database.execute("INSERT INTO lengths VALUES (?, ?, ?)", (row, len(text.split()), opening))


def with_index(
    home: Home, name: Path, shelf: Shelf, use: Callable[[Index], T], most_indexed: int | None = None
) -> T:
    """Give `use` the shelf's index. `name` is where it is kept, but for an ending.

    Raises `NotIndexed`, and changes nothing, if it lacks more than `most_indexed` bytes of entries.
    """

    def open_and_use(database: str) -> T:
        with closing(sqlite3.connect(database, timeout=home.lock_wait, isolation_level=None)) as connection:
            result = use(Index(connection, shelf, most_indexed))
            connection.execute("COMMIT")
            return result

    _prune(home)
    path = name.with_name(f"index-{cache_key((SCHEMA + name.name).encode())}.db")
    try:
        make_folder(path.parent)
        path.touch(0o600)  # its time says when it was last used
        return open_and_use(str(path))
    except (OSError, sqlite3.OperationalError):
        pass  # it is only a cache, and without one we still answer
    except sqlite3.Error:
        with suppress(OSError):
            path.unlink()  # it is damaged
    require_fts5()
    return open_and_use(":memory:")


def require_fts5() -> None:
    """Refuse if this Python's SQLite was built without the full-text search that bm25 needs."""
    try:
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute(f"CREATE VIRTUAL TABLE probe USING fts5(word, {TOKENIZER})")
    except sqlite3.OperationalError:
        raise Refusal(
            f"this Python's SQLite, {sqlite3.sqlite_version}, lacks the FTS5 search that ranking needs: "
            "install celldeck on another Python, or run `celldeck config set celldeck.ranker tfidf`"
        ) from None


def _prune(home: Home) -> None:
    """Delete the indexes that nothing uses any more. Each holds a copy of text that may since have gone."""
    private = home.private(PRIVATE_INDEXES)
    if not is_time_to_prune(home, private):
        return
    before = home.clock() - KEPT_UNUSED_FOR
    for folder in (private, home.cache):
        for path in folder.glob("index-*"):
            with suppress(OSError):
                if path.stat().st_mtime < before:
                    path.unlink()


def _list(entries: Collection[int]) -> str:
    return f"({','.join(map(str, entries))})"
