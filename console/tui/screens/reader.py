from collections.abc import Iterable

from textual.widget import Widget

from console.tui.keys import key
from console.tui.screens.dialog import Dialog
from console.tui.widgets.text_view import TextView
from console.views.lines import Line


class Reader(Dialog):
    """Text to read and copy: a packet, the manifest, the help."""

    BINDINGS = [
        key("j,down", "reader.down", "Scroll", action="scroll(1)"),
        key("k,up", "reader.up", "Scroll up", show=False, action="scroll(-1)"),
        key("pagedown,space", "reader.page_down", "Page down", show=False, action="page(1)"),
        key("pageup", "reader.page_up", "Page up", show=False, action="page(-1)"),
        key("g,home", "reader.top", "Top", show=False, action="page(-1000000)"),
        key("G,end", "reader.bottom", "Bottom", show=False),
        key("y", "reader.copy", "Copy"),
        key("q,enter", "reader.close", "Back", show=False),
    ]

    def __init__(self, title: str, *paragraphs: str | Line):
        super().__init__(title)
        self.view = TextView(*paragraphs)

    def body(self) -> Iterable[Widget]:
        yield self.view

    def action_scroll(self, lines: int) -> None:
        self.view.scroll_lines(lines)

    def action_page(self, pages: int) -> None:
        self.action_scroll(pages * self.view.size.height)

    def action_bottom(self) -> None:
        self.view.scroll_far_down()

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self.view.text)
