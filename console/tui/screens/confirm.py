from collections.abc import Callable, Iterable

from textual.widget import Widget

from console.tui.keys import key
from console.tui.screens.dialog import Dialog
from console.tui.widgets.text_view import TextView


class Confirm(Dialog):
    """Asks before something that cannot be undone. Only `y` agrees, so no stray Enter does."""

    BINDINGS = [
        key("y", "confirm.yes", "Yes"),
        key("n", "confirm.no", "No", action="close"),
        key("j,down", "confirm.down", "Scroll", show=False, action="scroll(1)"),
        key("k,up", "confirm.up", "Scroll up", show=False, action="scroll(-1)"),
    ]

    def __init__(self, question: str, title: str, agreed: Callable[[], object]):
        super().__init__(title)
        self._question = TextView(question)
        self._question.more = lambda lines: f"↓ {lines} below"
        self._agreed = agreed

    def body(self) -> Iterable[Widget]:
        yield self._question

    def action_scroll(self, lines: int) -> None:
        self._question.scroll_lines(lines)

    def action_yes(self) -> None:
        self.action_close()
        self._agreed()
