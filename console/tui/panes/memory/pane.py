"""The Memory actions that need the terminal or a screen of their own."""

from textual.app import SuspendNotSupported

from cells.home import Refusal
from cells.nachos import Note, Version
from console.tui.panes.pane import Pane
from console.views.actions import action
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
        base = view.entry.note
        edited = self._run_editor(base)
        if isinstance(edited, Refusal):
            view.face.complain(edited)
        elif edited != base:
            view.face.perform(
                lambda: view.memory.edit(base, edited),
                view.saved,
                lambda why: view.open_draft(base, edited, why),
            )

    @action("memory.history", "h", "History", "Earlier versions, and deleted entries")
    def history(self) -> None:
        from console.tui.panes.memory.history import HistoryScreen

        view = self.view
        entry, memory = view.selected, view.memory
        key = view.loaded.shelf.key(entry) if entry else ""

        def restore(version: Version, title: str) -> None:
            view.face.perform(lambda: memory.restore_version(version, title), view.saved)

        view.face.perform(
            lambda: (memory.history(key) if entry else [], memory.history(), memory.shelf()),
            lambda found: self.face.open(HistoryScreen(view.home, entry, *found, restore)),
        )

    @action("memory.try_prompt", "t", "Try", "See what a prompt would get inlined")
    def try_prompt(self) -> None:
        from console.tui.panes.memory.try_prompt import TryPrompt

        self.face.open(TryPrompt(self.view.memory))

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
