from collections.abc import Callable

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.message import Message

from console.tui.widgets.bar import Bar
from console.views.lines import Span


class FilterBox(Horizontal):
    """A line that narrows a list as one types. Enter keeps the filter, and Esc clears it."""

    BINDINGS = [Binding("escape", "clear", "Clear the filter", id="filter.clear")]

    def __init__(self, changed: Callable[[str], None], kept: Callable[[], None], cleared: Callable[[], None]):
        from console.tui.widgets.text_box import TextBox

        super().__init__()
        self._box = TextBox(multiline=False, enter_submits=True, placeholder="filter; Enter keeps it")
        self._changed = changed
        self._kept = kept
        self._cleared = cleared

    def compose(self) -> ComposeResult:
        slash = Bar(classes="label")
        slash.show([Span("/", "key")])
        yield slash
        yield self._box

    def take_focus(self) -> None:
        self.screen.set_focus(self._box)

    def on_text_area_changed(self, event: Message) -> None:
        event.stop()
        self._changed(self._box.text)

    def on_text_box_submitted(self, event: Message) -> None:
        event.stop()
        self._kept()

    def action_clear(self) -> None:
        self._cleared()
