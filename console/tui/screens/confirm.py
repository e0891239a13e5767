from collections.abc import Callable, Iterable

from textual.widget import Widget

from console.tui.keys import key
from console.tui.screens.dialog import Dialog
from console.tui.widgets.text_view import TextView


class Confirm(Dialog):
    """Asks before something that cannot be undone. Only `y` agrees, so no stray Enter does."""

    BINDINGS = [key("y", "confirm.yes", "Yes"), key("n", "confirm.no", "No", action="close")]

    def __init__(self, question: str, title: str, agreed: Callable[[], object]):
        super().__init__(title)
        self._question = question
        self._agreed = agreed

    def body(self) -> Iterable[Widget]:
        yield TextView(self._question)

    def action_yes(self) -> None:
        self.action_close()
        self._agreed()
