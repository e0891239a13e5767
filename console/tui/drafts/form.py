from collections.abc import Iterable

from textual.widget import Widget

from console.tui.drafts.editor import Editor
from console.tui.screens.dialog import Dialog


class Form(Dialog):
    """An editor in a dialog, for a draft that needs more room than its pane has."""

    def __init__(self, editor: Editor):
        super().__init__(editor.draft.title)
        self.add_class(editor.draft.size)
        self.editor = editor

    def body(self) -> Iterable[Widget]:
        yield self.editor

    def on_mount(self) -> None:
        self.editor.take_focus()

    def on_editor_closed(self, event: Editor.Closed) -> None:
        super().action_close()
        self.app.call_later(event.then)

    def action_close(self) -> None:
        self.editor.action_leave()
