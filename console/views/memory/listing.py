"""The store's entries by category, then the projects' own notes by source, and the selected one's body."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from cells.nachos import Entry, Memory, Note, Notebook, Shelf, Source, Version, fold, project_of
from console.views.face import Face
from console.views.lines import Line
from console.views.memory import drawing
from console.views.memory.notes import NoteRow, Notes, NotesReader, SourceRow
from console.views.memory.snapshot import Row, Snapshot, take_snapshot
from console.views.view import View
from console.views.workspace import Workspace


class MemoryList(View[Snapshot, Row]):
    """All of the Memory pane but its actions."""

    PARTS = ("rows", "detail", "summary")

    def __init__(self, workspace: Workspace, face: Face):
        super().__init__(workspace, face)
        self.memory = Memory(self.home)
        self.notes = NotesReader(self.home)
        self._notes_have_history = False
        self._wanted: tuple[Notebook, Note] | None = None  # just saved, and to be selected once it is loaded

    def sources(self) -> Collection[Path]:
        sources = self.notes.sources
        return {self.memory.path, self.memory.last_prefetch_file.path, sources.agents_path, *sources.places()}

    def load(self) -> Snapshot:
        sources, previous = self.notes.sources, self.snapshot
        if previous is None:
            return replace(take_snapshot(self.memory, None), notes=self.notes.read(with_history=False))
        notes = previous.notes
        if self._notes_may_have_changed():
            notes = self.notes.read(with_history=True)
            self._notes_have_history = True
        elif self.changed == {sources.agents_path} and previous.whole and not self.problem:
            return previous
        return replace(take_snapshot(self.memory, previous), notes=notes)

    def _notes_may_have_changed(self) -> bool:
        sources = self.notes.sources
        if None in self.changed or self.problem or not self._notes_have_history:
            return True
        if not self.changed.isdisjoint(sources.places()):
            return True
        return sources.agents_path in self.changed and sources.has_new_workplace()

    def show(self, snapshot: Snapshot, previous: Snapshot | None) -> None:
        before = self.rows.selected
        heir = self._just_saved(snapshot) or self._heir(snapshot, previous)
        self.rows.show(snapshot.rows(fold(self.filter).split()), heir)
        if before and previous is not snapshot and self.rows.selected not in (before, heir):
            self.guard.pause()

    def row(self, key: Row, width: int) -> Line:
        return drawing.row_line(self.loaded, key, width)

    def detail(self, key: Row) -> Sequence[Line]:
        assert not isinstance(key, str)
        if isinstance(key, SourceRow):
            return drawing.source_detail(key, self.key_of("memory.share"))
        if isinstance(key, Version):
            return drawing.dropped_detail(key, self.key_of("memory.restore"), self.key_of("memory.delete"))
        return drawing.entry_detail(self.loaded, key, self._history_key)

    def summary(self) -> Line:
        manifest_key = self.key_of("memory.manifest")
        return drawing.summary_line(self.loaded, self.home.clock(), self._history_key, manifest_key)

    def title_suffix(self) -> str:
        count = len(self.loaded.shelf.entries) + sum(row.count for row in self.loaded.notes)
        return f"· {count:,}" if count else ""

    def moved(self, by_hand: bool) -> None:
        super().moved(by_hand)
        if by_hand:
            self._wanted = None

    def is_selectable(self, key: Row) -> bool:
        return not isinstance(key, str)

    def identify(self, key: Row) -> str:
        if isinstance(key, NoteRow):
            return f"{key.file.path}#{key.entry.title}"
        if isinstance(key, SourceRow):
            return str(key.path)
        if isinstance(key, Entry):
            return key.title
        return ""

    def copy_text(self) -> str:
        if self.selected:
            return self.selected.body
        return super().copy_text()

    @property
    def selected(self) -> Entry | None:
        """The selected entry, of the store or of a notes file."""
        row = self.rows.selected
        if isinstance(row, NoteRow):
            return row.entry
        if isinstance(row, Entry):
            return row
        return None

    @property
    def entry(self) -> Entry:
        assert self.selected
        return self.selected

    @property
    def selected_key(self) -> str:
        """What the selected entry's file calls it; "" if no entry is selected."""
        row = self.rows.selected
        if isinstance(row, NoteRow):
            return Shelf(row.document, None).key(row.entry)
        if isinstance(row, Entry):
            return self.loaded.shelf.key(row)
        return ""

    @property
    def source(self) -> Source | None:
        """The source that is selected, or that the selected note is in."""
        row = self.rows.selected
        if isinstance(row, SourceRow | NoteRow):
            return row.source
        return None

    @property
    def notebook(self) -> Notebook:
        """The file that the selection is in. For a whole folder, or nothing, it is the store."""
        row = self.rows.selected
        if isinstance(row, NoteRow):
            return row.file
        if isinstance(row, SourceRow) and not row.source.is_folder:
            return row.source.files[0]
        return self.memory

    @property
    def project(self) -> str | None:
        """The project that the selection is for, if it is for one alone."""
        if self.source:
            return self.source.project
        if self.selected:
            return project_of(self.selected.category)
        return None

    def select_once_loaded(self, notebook: Notebook, note: Note | None) -> None:
        self._wanted = None
        if note:
            self._wanted = notebook, note

    @property
    def _history_key(self) -> str:
        """That action is the pane's, since it opens a screen."""
        return self.key_of("memory.history", "h")

    def _just_saved(self, snapshot: Snapshot) -> Row | None:
        if self._wanted is None:
            return None
        notebook, note = self._wanted
        row: Row | None = None
        if notebook is self.memory:
            entry = snapshot.shelf.successor(note)
            if entry and entry.note == note:
                row = entry
        else:
            row = self._row_of(snapshot.notes, notebook, note)
        if row:
            self._wanted = None
        return row

    def _row_of(self, notes: Notes, file: Notebook, note: Note) -> NoteRow | None:
        """A file may be listed under several projects. The selected one comes first."""
        found = [
            row for rows in notes.values() for row in rows if row.file is file and row.entry.note == note
        ]
        found.sort(key=lambda row: row.source.project != self.project)
        return next(iter(found), None)

    def _heir(self, snapshot: Snapshot, previous: Snapshot | None) -> Entry | None:
        """What the selected entry of the store has become, if it has changed."""
        entry = self.rows.selected
        if not isinstance(entry, Entry) or previous is None or previous.shelf is snapshot.shelf:
            return None
        if entry in snapshot.shelf.entries:
            return None
        heir = snapshot.shelf.successor(entry.note)
        if heir in previous.shelf.entries:
            return None  # only a namesake
        return heir
