"""The projects' own notes as rows, worked out off the UI thread."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from cells.agent import CLIENTS, client_named
from cells.home import AgentRecords, Home, Refusal
from cells.nachos import Entry, Markdown, NotesFile, Source, Sources, fold

# Finding the sources reads every agent's record. With more than this, the first frame does not wait for it.
MANY_AGENTS = 300


@dataclass(frozen=True)
class SourceRow:
    """Rows are equal when they stand for the same thing, whatever it says now. So the selection stays."""

    root: Path
    path: Path
    source: Source = field(compare=False)
    count: int = field(compare=False)
    problems: list[str] = field(compare=False)  # an index that is too long, and files that cannot be read


@dataclass(frozen=True)
class NoteRow:
    root: Path
    file: NotesFile
    key: str
    nth: int  # among the file's entries with that key
    source: Source = field(compare=False)
    document: Markdown = field(compare=False)
    entry: Entry = field(compare=False)
    overwritten: bool = field(compare=False)


Notes = dict[SourceRow, list[NoteRow]]


def open_sources(home: Home) -> Sources:
    """A name that several clients load is listed under the first of them."""
    clients: dict[str, str] = {}
    for client in CLIENTS:
        for name in client_named(client).notes:
            clients.setdefault(name, client)
    return Sources(home, clients)


def matching(notes: Notes, words: list[str]) -> list[SourceRow | NoteRow]:
    """The notes that hold every word, under their sources. A word may also name the project or the source."""
    rows: list[SourceRow | NoteRow] = []
    for heading, found in notes.items():
        source = heading.source
        label = fold(f"{source.project} {source.name} {source.client}")
        wanted = [word for word in words if word not in label]
        for word in wanted:
            found = [row for row in found if word in row.entry.folded or word in row.entry.category]
        if found or not wanted:
            rows += [heading, *found]
    return rows


class NotesReader:
    """Keep this object to read only the changed files next time."""

    def __init__(self, home: Home):
        self.sources = open_sources(home)
        self._agents = AgentRecords(home)
        self._overwritten: dict[NotesFile, tuple[Markdown, set[str]]] = {}

    def read(self, *, with_history: bool) -> Notes:
        """The history of many files takes longer than their text, so the first look goes without it."""
        if not with_history and self._agents.count_ended() > MANY_AGENTS:
            return {}
        return dict(self._rows(source, with_history) for source in self.sources.all())

    def _rows(self, source: Source, with_history: bool) -> tuple[SourceRow, list[NoteRow]]:
        rows = []
        problems = list(filter(None, [source.outgrown()]))
        for file, document in source.read().items():
            if isinstance(document, Refusal):
                problems.append(str(document))
                continue
            overwritten: set[str] = set()
            if with_history:
                overwritten = self._keep_history(file, document)
            seen: Counter[str] = Counter()
            for entry in document.entries:
                key = entry.slug
                rows.append(
                    NoteRow(source.root, file, key, seen[key], source, document, entry, key in overwritten)
                )
                seen[key] += 1
        return SourceRow(source.root, source.path, source, len(rows), problems), rows

    def _keep_history(self, file: NotesFile, document: Markdown) -> set[str]:
        """Keep what another program took out of the file. Gives the keys of those entries."""
        known, keys = self._overwritten.get(file, (None, set()))
        if known is not document:
            document.column("folded")  # here, or the filter's first key would work it out on the UI thread
            with suppress(Refusal):  # it changed again just now, and the next read says how
                keys = {version.key for version in file.overwritten()}
            self._overwritten[file] = document, keys
        return keys
