"""The frame that every dialog shares."""

from collections.abc import Iterable

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget

from cells.home import harmless, one_line
from console.tui.widgets.key_bar import KeyBar


class Dialog(ModalScreen[None]):
    """A titled box over the panes, with its own footer. Subclasses give the `body`."""

    AUTO_FOCUS = ""
    BINDINGS = [Binding("escape", "close", "Back", id="dialog.close")]

    def __init__(self, title: str):
        super().__init__()
        self._title = title

    def body(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as frame:
            frame.border_title = Content(harmless(one_line(self._title)))
            yield from self.body()
            yield KeyBar()

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()
