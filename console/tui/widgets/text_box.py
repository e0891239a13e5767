"""Where the operator types. Import it on first use: TextArea is slow to load."""

from rich.text import Text
from textual import events
from textual.content import Content
from textual.keys import format_key
from textual.message import Message
from textual.widgets import TextArea

from cells.home import harmless, one_line


class TextBox(TextArea):
    """With `enter_submits`, Ctrl+J starts a new line instead. A paste never submits."""

    class Submitted(Message):
        pass

    def __init__(
        self,
        text: str = "",
        *,
        multiline: bool,
        enter_submits: bool,
        placeholder: str = "",
        id: str | None = None,
    ):
        super().__init__(text, compact=True, highlight_cursor_line=False, soft_wrap=multiline, id=id)
        self.placeholder = Content(harmless(placeholder))  # a string would be read as markup
        self.cursor_blink = False
        self.add_class("text-box")
        self._multiline = multiline
        self._enter_submits = enter_submits or not multiline

    def get_line(self, line_index: int) -> Text:
        # One mark for one character, so the cursor stays right and the text itself is saved unchanged.
        return Text(harmless(self.document.get_line(line_index)), end="", no_wrap=True)

    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        # Textual does not know that "plus", "slash" and a few more names are printable.
        return super().check_consume_key(key, character) or (
            len(shown := format_key(key)) == 1 and shown.isascii()
        )

    def undo(self) -> None:
        # Textual scrolls to the cursor before it has moved it, and fails if the cursor's line is gone.
        if self.history.undo_stack:
            self.move_cursor((0, 0))
            super().undo()

    def redo(self) -> None:
        if self.history.redo_stack:
            self.move_cursor((0, 0))
            super().redo()

    def on_key(self, event: events.Key) -> None:
        if event.key == "enter" and self._enter_submits:
            self.post_message(self.Submitted())
        elif event.key in ("ctrl+j", "shift+enter", "alt+enter") and self._multiline:
            self.insert("\n", maintain_selection_offset=False)
        else:
            return
        event.stop()
        event.prevent_default()

    def on_paste(self, event: events.Paste) -> None:
        if not self._multiline:
            event.text = one_line(event.text)
