"""Entries by category, and the selected one's body."""

from collections.abc import Collection, Iterable
from pathlib import Path

from textual.app import SuspendNotSupported
from textual.widget import Widget

from cells.home import Refusal, StorageError
from cells.home.text import duration
from cells.nachos import EditConflict, Entry, Memory, Note, Version
from cells.nachos.entries import GENERAL, Block, project_of
from cells.nachos.keys import fold
from cells.nachos.store import Splice
from console.keys import key
from console.panes.base import Pane
from console.panes.memory.snapshot import Row, Snapshot, take_snapshot
from console.screens.reader import Reader
from console.widgets.bar import Bar
from console.widgets.editor import Editor, Field
from console.widgets.lines import Line, Span
from console.widgets.rows import RowList
from console.workspace import Workspace

EMPTY = (
    [Span("Nothing is remembered yet.", "strong")],
    [Span("What agents put in memory appears here, and you can edit it in place.\n", "dim")],
    [Span("c", "key"), Span(" writes the first entry.", "dim")],
)
PANE_EDIT_BYTES = 200_000


class MemoryPane(Pane[Snapshot]):
    NAME = "memory"
    TITLE = "Memory"
    ABOUT = (
        "Saving changes only that entry's bytes, and merges what changed on disk meanwhile. "
        "► was inlined for the last prompt. ↺ was replaced by another program today. "
        "! would be dropped by Nodecode's next write."
    )
    GUARDED = ("delete",)
    OPEN_TEXT = ("edit", "create")
    WRITES = ("edit", "edit_outside", "create", "delete", "undo")
    BINDINGS = [
        key("e,enter", "memory.edit", "Edit", "Edit the entry in the pane"),
        key("E", "memory.edit_outside", "$EDITOR", "Edit the entry in $EDITOR", show=False),
        key("c", "memory.create", "Create", "Create an entry"),
        key("x", "memory.delete", "Delete", "Delete the entry; u brings it back"),
        key("u", "memory.undo", "Undo", "Undo your last change, else the entry's last change"),
        key("h", "memory.history", "History", "Earlier versions, and deleted entries"),
        key("m", "memory.manifest", "Manifest", "The manifest as an agent gets it"),
        key("t", "memory.try_prompt", "Try", "See what a prompt would get inlined"),
    ]

    def __init__(self, workspace: Workspace, hotkey: str):
        super().__init__(workspace, hotkey)
        self.memory = Memory(self.home)
        self.rows: RowList[Row] = RowList(self._draw_row, self._moved, lambda row: not isinstance(row, str))
        self._status = Bar()
        self._changes: list[Splice] = []
        self._wanted: Note | None = None  # just saved, and to be selected once it is loaded

    def body(self) -> Iterable[Widget]:
        return self.rows, self.detail, self._status

    def sources(self) -> Collection[Path]:
        return self.memory.path, self.memory.last_prefetch_file.path

    def load(self) -> Snapshot:
        return take_snapshot(self.memory, self.snapshot)

    def show(self, snapshot: Snapshot, previous: Snapshot | None) -> None:
        rows = snapshot.rows(fold(self.filter).split())
        before, heir = self.selected, self._heir(snapshot, previous)
        self.rows.show(rows, heir)
        if before and previous is not snapshot and self.selected not in (before, heir):
            self.guard.pause()
        self.set_empty(not rows)
        count = len(snapshot.shelf.entries)
        self.set_counts("", f"· {count:,}" if count else "")
        self._show_detail()
        self.tick()
        self.refresh_bindings()

    def tick(self) -> None:
        if not (snapshot := self.snapshot):
            return
        spans = []
        if count := len(snapshot.overwritten):
            spans.append(Span(f" ↺ {count} changed outside (h)", "warn"))
        if last := snapshot.prefetch:
            age = duration(self.home.clock() - last.at)
            spans.append(
                Span(f" ► {len(last.keys)} inlined for {snapshot.prefetched_for}, {age} ago", "dim", flex=1)
            )
        self._status.display = bool(spans)
        self._status.show(spans)

    @property
    def selected(self) -> Entry | None:
        return self.rows.selected if isinstance(self.rows.selected, Entry) else None

    def copy_text(self) -> str:
        return self.selected.body if self.selected else self.detail.text

    def obstacle(self, action: str) -> str | None:
        if (
            action == "edit"
            and (entry := self.selected)
            and (entry.size > PANE_EDIT_BYTES or _has_odd_breaks(entry))
        ):
            return "This entry is too large, or too odd, to edit here: E opens it in $EDITOR."
        needs_entry = action in ("edit", "edit_outside", "delete") or (action == "undo" and not self._changes)
        return super().obstacle(action) or (
            "No entry is selected." if needs_entry and not self.selected else None
        )

    async def action_edit(self) -> None:
        if entry := self.selected:
            await self._open(entry.note, entry.note)

    async def action_create(self) -> None:
        await self._open(None, Note("", self.selected.category if self.selected else GENERAL, ""))

    def action_edit_outside(self) -> None:
        from console.external_editor import read_note, run_editor

        if not (entry := self.selected):
            return
        base, outcome = entry.note, None
        try:
            with self.app.suspend():
                try:
                    draft = read_note(run_editor(base.markdown()), base)
                except Refusal as refusal:  # caught in here, or the screen would not come back
                    outcome = refusal
        except SuspendNotSupported:
            outcome = Refusal("this terminal cannot be handed to an editor")
        if outcome:
            self.complain(outcome)
        elif draft != base:
            self.perform(
                lambda: self.memory.edit(base, draft), self._saved, lambda why: self._open(base, draft, why)
            )

    def action_delete(self) -> None:
        if entry := self.selected:
            self.guard.pause()
            self.perform(lambda: self.memory.edit(entry.note, None), self._saved)

    def action_undo(self) -> None:
        def undone(splice: Splice) -> None:
            self._wanted = splice.new
            self.guard.resume()
            self.flash("Undone")

        def refused(refusal: Refusal) -> None:
            if isinstance(refusal, StorageError):  # it may work the next time
                self._changes.append(change)
            self.complain(refusal)

        if self._changes:
            change = self._changes.pop()
            self.perform(lambda: self.memory.undo(change), undone, refused)
        elif entry := self.selected:
            self.perform(lambda: self.memory.restore(self._key(entry)), self._saved)

    def action_history(self) -> None:
        from console.panes.memory.history import HistoryScreen

        entry = self.selected

        def restore(version: Version, title: str) -> None:
            self.perform(lambda: self.memory.restore_version(version, title), self._saved)

        self.perform(
            lambda: (
                self.memory.history(self._key(entry)) if entry else [],
                self.memory.history(),
                self.memory.shelf(),
            ),
            lambda found: self.app.push_screen(HistoryScreen(self.home, entry, *found, restore)),
        )

    def action_manifest(self) -> None:
        snapshot, category = self.snapshot, self.selected.category if self.selected else ""
        project = project_of(category)

        def read() -> tuple[str, str]:
            memory = self.memory.within(project)
            shelf, keys = memory.shelf(), snapshot.prefetch.keys if snapshot and snapshot.prefetch else ()
            text = memory.manifest([entry for entry in shelf.entries if entry.slug in keys])
            whose = f"for {project}" if project else "of everything"
            return f"Manifest {whose}: {len(text):,} of {memory.settings.manifest_chars:,} characters", text

        self.perform(read, lambda found: self.app.push_screen(Reader(found[0], found[1] or "No entries.")))

    def action_try_prompt(self) -> None:
        from console.panes.memory.try_prompt import TryPrompt

        self.app.push_screen(TryPrompt(self.memory))

    async def on_row_list_opened(self) -> None:
        await self.app.run_action("edit", self)

    async def _open(self, base: Note | None, draft: Note, refusal: Refusal | None = None) -> None:
        def save(editor: Editor) -> None:
            mine = Note(**editor.values)
            editor.save(lambda: self.memory.edit(base, mine), self._saved, show_both)

        def show_both(refusal: Refusal) -> None:
            nonlocal base
            if isinstance(refusal, EditConflict):
                base = refusal.base
                editor.fill(refusal.draft._asdict())

        editor = Editor(
            "",
            Field("title", "Title", (base or draft).title),
            Field("category", "Category", (base or draft).category),
            Field(
                "body", "", (base or draft).body, multiline=True, placeholder="The first line is the summary"
            ),
            submit=save,
            focus="body" if base else "title",
        )
        await self.edit(editor)
        if refusal:
            editor.fill(draft._asdict())
            editor.refuse(str(refusal))
            show_both(refusal)

    def _key(self, entry: Entry) -> str:
        return self.snapshot.shelf.key(entry) if self.snapshot else entry.slug

    def _saved(self, splice: Splice) -> None:
        self._changes.append(splice)
        self._wanted = splice.new
        title = (splice.new or splice.old or Note("", "", "")).title
        self.flash(f"{'Saved' if splice.new else 'Deleted'} {title[:40]} · u undoes it")
        self.reload()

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

    def _moved(self, by_hand: bool) -> None:
        if by_hand:
            self._wanted = None
            self.guard.resume()
            self._show_detail()
            self.refresh_bindings()

    def _draw_row(self, row: Row, width: int) -> Line:
        snapshot = self.snapshot
        if isinstance(row, str) or not snapshot:
            return [Span(str(row), "accent", flex=1)]
        risk = Span(" !" if row in snapshot.risks else "", "warn")
        if not isinstance(row, Entry):
            return [Span("  "), Span(row.loose_text[:200] or f"# {row.category}", "dim", flex=1), risk]
        inlined = snapshot.prefetch and row.slug in snapshot.prefetch.keys
        return [
            Span("► " if inlined else "  ", "good"),
            Span(row.title, width=min(width * 2 // 5, 40)),
            Span(f" {row.summary[:200]}", "dim", flex=1),
            Span(" ↺" if row.slug in snapshot.overwritten else "", "warn"),
            risk,
        ]

    def _show_detail(self) -> None:
        row, snapshot = self.rows.selected, self.snapshot
        if not snapshot or not isinstance(row, Block):
            return self.detail.show(*(["Nothing matches the filter."] if self.filter else EMPTY))
        lines: list[Line] = [[Span(row.title, "strong")]] if isinstance(row, Entry) else []
        if row in snapshot.risks:
            lines.append([Span(f"! {snapshot.risks[row]}", "warn")])
        if isinstance(row, Entry) and row.slug in snapshot.overwritten:
            lines.append([Span("↺ Another program replaced this entry: h shows what it was.", "warn")])
        lines.append([Span(row.body if isinstance(row, Entry) else row.loose_text)])
        self.detail.show(*lines, keep_scroll=lines[:1] == self.detail.paragraphs[:1])


def _has_odd_breaks(entry: Entry) -> bool:
    """A text box would turn a form feed or a line separator into a plain line break."""
    body = entry.body
    return len(body.splitlines()) > body.count("\n") + 1
