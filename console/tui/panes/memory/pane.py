"""The Memory actions that need the terminal or a screen of their own."""

from textual.app import SuspendNotSupported

from cells.home import Refusal
from cells.nachos import Entry, Note, Notebook, NotesFile, Shelf, Version
from console.tui.panes.pane import Pane
from console.views.actions import action
from console.views.face import Menu
from console.views.lines import Span
from console.views.memory.view import MemoryView


class MemoryPane(Pane[MemoryView]):
    VIEW = MemoryView

    @action(
        "memory.edit_outside",
        "E",
        "$EDITOR",
        "Edit the entry in $EDITOR",
        off=lambda pane: pane.view.lacks_entry(),
        footer=False,
        writes=True,
    )
    def edit_outside(self) -> None:
        view = self.view
        notebook, base = view.notebook, view.entry.note
        edited = self._run_editor(base)
        if isinstance(edited, Refusal):
            view.face.complain(edited)
        elif edited != base:
            view.change(
                notebook,
                lambda: notebook.edit(base, edited),
                lambda why: view.open_draft(notebook, base, edited, why),
            )

    @action("memory.history", "h", "History", "Earlier versions, and deleted entries")
    def history(self) -> None:
        view = self.view
        source = view.source
        if view.selected or source is None or not source.is_folder:
            self._open_history(view.notebook, view.selected, view.selected_key)
            return

        def choose(files: list[NotesFile]) -> None:
            if not files:
                view.face.flash("No earlier versions are kept yet.")
                return
            view.face.choose(
                Menu("History of which file?", files, lambda file: [Span(file.path.name)], self._open_history)
            )

        view.face.perform(lambda: [file for file in source.files if file.history()], choose)

    @action("memory.try_prompt", "t", "Try", "See what a prompt would get inlined")
    def try_prompt(self) -> None:
        from console.tui.panes.memory.try_prompt import TryPrompt

        self.face.open(TryPrompt(self.view.memory.within(self.view.project)))

    def _open_history(self, notebook: Notebook, entry: Entry | None = None, key: str = "") -> None:
        from console.tui.panes.memory.history import HistoryScreen

        view = self.view

        def read() -> tuple[list[Version], list[Version], Shelf]:
            own = notebook.history(key) if key else []
            return own, notebook.history(), notebook.shelf()

        def restore(version: Version, title: str) -> None:
            view.change(notebook, lambda: notebook.restore_version(version, title))

        view.face.perform(
            read, lambda found: self.face.open(HistoryScreen(view.home, entry, *found, restore))
        )

    def _run_editor(self, base: Note) -> Note | Refusal:
        from console.views.memory.external_editor import read_note, run_editor

        try:
            with self.app.suspend():
                try:
                    return read_note(run_editor(base.markdown()), base)
                except Refusal as refusal:  # caught in here, or the screen would not come back
                    return refusal
        except SuspendNotSupported:
            return Refusal("this terminal cannot be handed to an editor")


PANE = MemoryPane
