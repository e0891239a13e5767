"""The entries that a reader of the memory gets from notes files."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cells.home import Home, Refusal
from cells.home.text import plural
from cells.nachos.entries import Entry
from cells.nachos.places import SHARES_FILE

if TYPE_CHECKING:
    from cells.nachos.notes_file import NotesFile

SETS_KEPT = 16


class Borrowed:
    """A fixed set of files. Most readers have none, and then nothing more is imported."""

    def __init__(self, home: Home, paths: tuple[str, ...] = ()):
        self._home = home
        self.paths = paths
        # Both are common to all the sets that were made from one another.
        self._sets = {paths: self}
        self._files: dict[str, NotesFile] = {}

    @cached_property
    def folders(self) -> list[str]:
        return sorted({path.rpartition("/")[0] for path in self.paths})

    def of(self, paths: Collection[str]) -> "Borrowed":
        """The set of those files, which is the same object each time."""
        key = tuple(paths)
        other = self._sets.get(key)
        if other is None:
            if len(self._sets) >= SETS_KEPT:  # each new note makes a set
                self._sets.clear()
            other = Borrowed(self._home, key)
            other._sets, other._files = self._sets, self._files
            self._sets[key] = other
        return other

    def for_session(self, session: str) -> "Borrowed":
        """What is shared with a session. Its folder and client are taken from its private record."""
        if not self._home.private(SHARES_FILE).exists():
            return self.of(())
        from cells.home.agents import AgentRecords
        from cells.nachos.sharing import Shares, files_for

        with suppress(Refusal):  # if the choices cannot be read, nothing is shared; `doctor` says why
            return self.of(files_for(AgentRecords(self._home).get(session), Shares(self._home).all()))
        return self.of(())

    def for_project(self, project: str | None) -> "Borrowed":
        """All that is shared with a project; with None, with any."""
        if not self._home.private(SHARES_FILE).exists():
            return self.of(())
        from cells.nachos.sharing import files_of_project

        return self.of(files_of_project(self._home, project))

    def entries(self) -> list[Entry]:
        """A file that cannot be read gives none. Nor does an index, since the notes that it names are here."""
        if not self.paths:
            return []
        from cells.nachos.notes_document import Section
        from cells.nachos.notes_file import NotesFile

        entries: list[Entry] = []
        for path in self.paths:
            if path not in self._files:
                self._files[path] = NotesFile(self._home, Path(path))
            try:
                entries += self._files[path].peek().entries
            except Refusal:
                continue
        return [entry for entry in entries if isinstance(entry, Section) and not entry.only_points_elsewhere]

    @staticmethod
    def mention(entries: Sequence[Entry]) -> str:
        """A line for the manifest."""
        if not entries:
            return ""
        return f"[{plural(len(entries), 'shared note')} of this project: nachos_memory_recall lists and finds them]"
