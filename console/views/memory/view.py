"""Entries by category, and the selected one's body."""

from collections.abc import Collection, Sequence
from pathlib import Path

from cells.home import Refusal, StorageError, duration
from cells.nachos import GENERAL, EditConflict, Entry, Memory, Note, Splice, fold, project_of
from console.views.actions import action
from console.views.face import Draft, Editing, Face, Field
from console.views.lines import Line, Span
from console.views.memory.snapshot import Row, Snapshot, take_snapshot
from console.views.view import View
from console.views.workspace import Workspace

PANE_EDIT_BYTES = 200_000


class MemoryView(View[Snapshot, Row]):
    NAME = "memory"
    TITLE = "Memory"
    ABOUT = (
        "Saving changes only that entry's bytes, and merges what changed on disk meanwhile. "
        "► was inlined for the last prompt. ↺ was replaced by another program today. "
        "! would be dropped by Nodecode's next write."
    )
    EMPTY = (
        [Span("Nothing is remembered yet.", "strong")],
        [Span("What agents put in memory appears here, and you can edit it in place.\n", "dim")],
        [Span("c", "key"), Span(" writes the first entry.", "dim")],
    )
    PARTS = ("rows", "detail", "summary")

    def __init__(self, workspace: Workspace, face: Face):
        super().__init__(workspace, face)
        self.memory = Memory(self.home)
        self._changes: list[Splice] = []
        self._wanted: Note | None = None  # just saved, and to be selected once it is loaded

    def sources(self) -> Collection[Path]:
        return self.memory.path, self.memory.last_prefetch_file.path

    def load(self) -> Snapshot:
        return take_snapshot(self.memory, self.snapshot)

    def show(self, snapshot: Snapshot, previous: Snapshot | None) -> None:
        before, heir = self.selected, self._heir(snapshot, previous)
        self.rows.show(snapshot.rows(fold(self.filter).split()), heir)
        if before and previous is not snapshot and self.selected not in (before, heir):
            self.guard.pause()

    def row(self, key: Row, width: int) -> Line:
        snapshot = self.loaded
        if isinstance(key, str):
            return [Span(key, "accent", flex=1)]
        risk = Span(" !" if key in snapshot.risks else "", "warn")
        if not isinstance(key, Entry):
            return [Span("  "), Span(key.loose_text[:200] or f"# {key.category}", "dim", flex=1), risk]
        inlined = snapshot.prefetch and key.slug in snapshot.prefetch.keys
        return [
            Span("► " if inlined else "  ", "good"),
            Span(key.title, width=min(width * 2 // 5, 40)),
            Span(f" {key.summary[:200]}", "dim", flex=1),
            Span(" ↺" if key.slug in snapshot.overwritten else "", "warn"),
            risk,
        ]

    def detail(self, key: Row) -> Sequence[Line]:
        assert not isinstance(key, str)
        warnings: list[Line] = []
        if key in self.loaded.risks:
            warnings.append([Span(f"! {self.loaded.risks[key]}", "warn")])
        if not isinstance(key, Entry):
            return [*warnings, [Span(key.loose_text)]]
        if key.slug in self.loaded.overwritten:
            warnings.append([Span("↺ Another program replaced this entry: h shows what it was.", "warn")])
        return [[Span(key.title, "strong")], *warnings, [Span(key.body)]]

    def summary(self) -> Line:
        snapshot, spans = self.loaded, []
        if snapshot.overwritten:
            spans.append(Span(f" ↺ {len(snapshot.overwritten)} changed outside (h)", "warn"))
        if snapshot.prefetch:
            count, age = len(snapshot.prefetch.keys), duration(self.home.clock() - snapshot.prefetch.at)
            spans.append(Span(f" ► {count} inlined for {snapshot.prefetched_for}, {age} ago", "dim", flex=1))
        return spans

    def title_suffix(self) -> str:
        count = len(self.loaded.shelf.entries)
        return f"· {count:,}" if count else ""

    def moved(self, by_hand: bool) -> None:
        super().moved(by_hand)
        if by_hand:
            self._wanted = None

    def is_selectable(self, key: Row) -> bool:
        return not isinstance(key, str)

    def identify(self, key: Row) -> str:
        return key.title if isinstance(key, Entry) else ""

    def copy_text(self) -> str:
        if self.selected:
            return self.selected.body
        return super().copy_text()

    @property
    def selected(self) -> Entry | None:
        return self.rows.selected if isinstance(self.rows.selected, Entry) else None

    @property
    def entry(self) -> Entry:
        assert self.selected
        return self.selected

    def lacks_entry(self) -> str | None:
        if self.selected is None:
            return "No entry is selected."
        return None

    def _cannot_edit(self) -> str | None:
        if self.selected and (self.entry.size > PANE_EDIT_BYTES or _has_odd_breaks(self.entry)):
            return "This entry is too large, or too odd, to edit here: E opens it in $EDITOR."
        return self.lacks_entry()

    def _nothing_to_undo(self) -> str | None:
        if self._changes:
            return None
        return self.lacks_entry()

    @action(
        "memory.edit",
        "e,enter",
        "Edit",
        "Edit the entry in the pane",
        off=_cannot_edit,
        writes=True,
        opens_text=True,
    )
    def edit(self) -> None:
        self.open_draft(self.entry.note, self.entry.note)

    @action("memory.create", "c", "Create", "Create an entry", writes=True, opens_text=True)
    def create(self) -> None:
        self.open_draft(None, Note("", self.selected.category if self.selected else GENERAL, ""))

    @action(
        "memory.delete",
        "x",
        "Delete",
        "Delete the entry; u brings it back",
        off=lacks_entry,
        writes=True,
        guarded=True,
    )
    def delete(self) -> None:
        note = self.entry.note
        self.guard.pause()
        self.face.perform(lambda: self.memory.edit(note, None), self.saved)

    @action(
        "memory.undo",
        "u",
        "Undo",
        "Undo your last change, else the entry's last change",
        off=_nothing_to_undo,
        writes=True,
    )
    def undo(self) -> None:
        def undone(splice: Splice) -> None:
            self._wanted = splice.new
            self.guard.resume()
            self.face.flash("Undone")

        def refused(refusal: Refusal) -> None:
            if isinstance(refusal, StorageError):  # it may work the next time
                self._changes.append(change)
            self.face.complain(refusal)

        if self._changes:
            change = self._changes.pop()
            self.face.perform(lambda: self.memory.undo(change), undone, refused)
        else:
            key = self.loaded.shelf.key(self.entry)
            self.face.perform(lambda: self.memory.restore(key), self.saved)

    @action("memory.manifest", "m", "Manifest", "The manifest as an agent gets it")
    def manifest(self) -> None:
        snapshot = self.snapshot
        project = project_of(self.selected.category if self.selected else "")

        def read() -> tuple[str, str]:
            memory = self.memory.within(project)
            shelf, keys = memory.shelf(), snapshot.prefetch.keys if snapshot and snapshot.prefetch else ()
            text = memory.manifest([entry for entry in shelf.entries if entry.slug in keys])
            whose = f"for {project}" if project else "of everything"
            return f"Manifest {whose}: {len(text):,} of {memory.settings.manifest_chars:,} characters", text

        self.face.perform(read, lambda found: self.face.read(found[0], found[1] or "No entries."))

    def open_draft(self, base: Note | None, draft: Note, refusal: Refusal | None = None) -> None:
        """Edit `base`, or write a new entry. With `refusal`, `draft` is text that could not be saved."""

        def save(editing: Editing) -> None:
            mine = Note(**editing.values)
            editing.save(
                lambda: self.memory.edit(base, mine), self.saved, lambda why: show_both(editing, why)
            )

        def show_both(editing: Editing, why: Refusal) -> None:
            nonlocal base
            if isinstance(why, EditConflict):
                base = why.base
                editing.fill(why.draft._asdict())

        def opened(editing: Editing) -> None:
            if refusal:
                editing.fill(draft._asdict())
                editing.refuse(str(refusal))
                show_both(editing, refusal)

        start = base or draft
        fields = [
            Field("title", "Title", start.title),
            Field("category", "Category", start.category),
            Field("body", "", start.body, multiline=True, placeholder="The first line is the summary"),
        ]
        self.face.edit(Draft("", fields, save, focus="body" if base else "title", opened=opened))

    def saved(self, splice: Splice) -> None:
        self._changes.append(splice)
        self._wanted = splice.new
        title = (splice.new or splice.old or Note("", "", "")).title
        self.face.flash(f"{'Saved' if splice.new else 'Deleted'} {title[:40]} · u undoes it")
        self.face.reload()

    def _heir(self, snapshot: Snapshot, previous: Snapshot | None) -> Entry | None:
        """The entry to select: one just saved, else what the selected one has become."""
        if self._wanted and (saved := snapshot.shelf.successor(self._wanted)) and saved.note == self._wanted:
            self._wanted = None
            return saved
        entry = self.selected
        if entry and previous is not snapshot and entry not in snapshot.shelf.entries:
            heir = snapshot.shelf.successor(entry.note)
            is_a_twin = previous and heir in previous.shelf.entries
            return None if is_a_twin else heir
        return None


def _has_odd_breaks(entry: Entry) -> bool:
    """A text box would turn a form feed or a line separator into a plain line break."""
    body = entry.body
    return len(body.splitlines()) > body.count("\n") + 1


VIEW = MemoryView
