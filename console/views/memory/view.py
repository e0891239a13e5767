"""What the operator can do in the Memory pane."""

from collections.abc import Callable, Sequence

from cells.home import Refusal, StorageError
from cells.nachos import GENERAL, PROJECT_PREFIX, Entry, Note, Notebook, Splice, Version
from console.views.actions import Action, Hint, action
from console.views.face import Face
from console.views.lines import Line, Span
from console.views.memory.drafting import entry_draft
from console.views.memory.listing import MemoryList
from console.views.workspace import Workspace

PANE_EDIT_BYTES = 200_000


class MemoryView(MemoryList):
    NAME = "memory"
    TITLE = "Memory"
    ABOUT = (
        "The store, then the notes of the projects that agents have worked in. "
        "Saving changes only that entry's bytes, and merges what changed on disk meanwhile. "
        "► was inlined for the last prompt. ↺ was replaced by another program today. "
        "! needs a look, and the detail says why."
    )

    def __init__(self, workspace: Workspace, face: Face):
        super().__init__(workspace, face)
        self._changes: list[tuple[Notebook, Splice]] = []

    def introduction(self) -> Sequence[Line]:
        return [
            [Span("Nothing is remembered yet.", "strong")],
            [Span("What agents put in memory appears here, and so do their projects' notes.\n", "dim")],
            [Span(self.key_of("memory.create"), "key"), Span(" writes the first entry.", "dim")],
        ]

    def hint(self, action: Action) -> Hint | None:
        if action.id == "memory.share" and self.source and self.source.shared:
            return Hint("Unshare")
        if action.id == "memory.delete" and isinstance(self.rows.selected, Version):
            return Hint("Dismiss")
        return super().hint(action)

    def lacks_entry(self) -> str | None:
        if self.selected is None:
            return "No entry is selected."
        return None

    def _cannot_edit(self) -> str | None:
        if self.selected and (self.entry.size > PANE_EDIT_BYTES or _has_odd_breaks(self.entry)):
            key = self.key_of("memory.edit_outside", "E")
            return f"This entry is too large, or too odd, to edit here: {key} opens it in $EDITOR."
        return self.lacks_entry()

    def _cannot_delete(self) -> str | None:
        if isinstance(self.rows.selected, Version):
            return None
        return self.lacks_entry()

    def _nothing_to_undo(self) -> str | None:
        if self._changes:
            return None
        return self.lacks_entry()

    def _lacks_dropped_text(self) -> str | None:
        if isinstance(self.rows.selected, Version):
            return None
        return "Select text that Nodecode dropped."

    def _lacks_source(self) -> str | None:
        if self.source is None:
            return "The store reaches every client already. Select a project's notes."
        return None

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
        self.open_draft(self.notebook, self.entry.note, self.entry.note)

    @action("memory.create", "c", "Create", "Create an entry", writes=True, opens_text=True)
    def create(self) -> None:
        if self.source and not self.source.is_folder:
            self.open_draft(self.notebook, None, Note("", "", ""))
            return
        category = GENERAL
        if self.source:
            category = f"{PROJECT_PREFIX}{self.source.project}"
        elif self.selected:
            category = self.selected.category
        self.open_draft(self.memory, None, Note("", category, ""))

    @action(
        "memory.share",
        "s",
        "Share",
        "Offer these notes to the project's other clients, or stop",
        off=_lacks_source,
        writes=True,
        guarded=True,
    )
    def share(self) -> None:
        source = self.source
        assert source
        outcome = f"{source.name} is shared with the other clients in {source.project}"
        if source.shared:
            outcome = f"{source.name} is no longer shared"
        self.face.perform(
            lambda: self.notes.sources.set_shared(source, not source.shared),
            lambda _: self.face.flash(outcome),
        )

    @action("memory.restore", "r", "Restore", "Bring back dropped text", off=_lacks_dropped_text, writes=True)
    def restore(self) -> None:
        version = self.rows.selected
        assert isinstance(version, Version)
        self.change(self.memory, lambda: self.memory.restore_version(version))

    @action(
        "memory.delete",
        "x",
        "Delete",
        "Delete the entry, which Undo brings back",
        off=_cannot_delete,
        writes=True,
        guarded=True,
    )
    def delete(self) -> None:
        self.guard.pause()
        row = self.rows.selected
        if isinstance(row, Version):
            self.face.perform(
                lambda: self.memory.dismiss(row), lambda _: self.face.flash("It stays in the history")
            )
            return
        notebook, note = self.notebook, self.entry.note
        self.change(notebook, lambda: notebook.edit(note, None))

    @action(
        "memory.undo",
        "u",
        "Undo",
        "Undo your last change, else the entry's last change",
        off=_nothing_to_undo,
        writes=True,
    )
    def undo(self) -> None:
        if not self._changes:
            notebook, key = self.notebook, self.selected_key
            self.change(notebook, lambda: notebook.restore(key))
            return
        notebook, change = self._changes.pop()

        def undone(splice: Splice) -> None:
            self.select_once_loaded(notebook, splice.new)
            self.guard.resume()
            self.face.flash("Undone")

        def refused(refusal: Refusal) -> None:
            if isinstance(refusal, StorageError):  # it may work the next time
                self._changes.append((notebook, change))
            self.face.complain(refusal)

        self.face.perform(lambda: notebook.undo(change), undone, refused)

    @action("memory.manifest", "m", "Manifest", "The manifest as an agent gets it")
    def manifest(self) -> None:
        project = self.project
        keys: tuple[str, ...] = ()
        warnings: list[Line] = []
        if self.snapshot:
            warnings = [[Span(f"! {text}", "warn")] for text in self.snapshot.outgrown]
            if self.snapshot.prefetch:
                keys = self.snapshot.prefetch.keys

        def read() -> tuple[str, str]:
            memory = self.memory.within(project).with_shared_notes()
            text = memory.manifest([entry for entry in memory.shelf().own_entries if entry.slug in keys])
            whose = f"for {project}" if project else "of everything"
            return f"Manifest {whose}: {len(text):,} of {memory.settings.manifest_chars:,} characters", text

        self.face.perform(read, lambda found: self.face.read(found[0], *warnings, found[1] or "No entries."))

    def open_draft(
        self, notebook: Notebook, base: Note | None, draft: Note, refusal: Refusal | None = None
    ) -> None:
        self.face.edit(entry_draft(notebook, base, draft, lambda done: self._saved(notebook, done), refusal))

    def change(
        self,
        notebook: Notebook,
        work: Callable[[], Splice],
        refused: Callable[[Refusal], object] | None = None,
    ) -> None:
        """Make a change that `undo` can take back."""
        self.face.perform(work, lambda done: self._saved(notebook, done), refused)

    def _saved(self, notebook: Notebook, splice: Splice) -> None:
        self._changes.append((notebook, splice))
        self.select_once_loaded(notebook, splice.new)
        undo = f"{self.key_of('memory.undo')} undoes it"
        if splice.new:
            self.face.flash(f"Saved {splice.new.title[:40]} · {undo}")
        elif splice.old:
            self.face.flash(f"Deleted {splice.old.title[:40]} · {undo}")
        self.face.reload()


def _has_odd_breaks(entry: Entry) -> bool:
    """A text box would turn a form feed or a line separator into a plain line break."""
    body = entry.body
    return len(body.splitlines()) > body.count("\n") + 1


VIEW = MemoryView
