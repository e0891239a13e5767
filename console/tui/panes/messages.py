"""The words in a pane's bottom border."""

from textual.content import Content
from textual.timer import Timer
from textual.widget import Widget

from cells.home import harmless, one_line
from console.views.lines import dotted

FLASH_SECONDS = 5


class BorderMessages:
    """A status stands for as long as it is true. A flash passes, and never hides the status."""

    def __init__(self, pane: Widget):
        self.flashed = ""
        self._pane = pane
        self._status = ""
        self._timer: Timer | None = None

    def set_status(self, status: str) -> None:
        if status != self._status:
            self._status = status
            self._draw()

    def flash(self, text: str, *, lasting: bool = False) -> None:
        if self._timer:
            self._timer.stop()
        self.flashed = text
        self._draw()
        if text and not lasting:
            self._timer = self._pane.set_timer(FLASH_SECONDS, lambda: self.flash(""))

    def _draw(self) -> None:
        text = dotted(self._status, self.flashed)
        self._pane.border_subtitle = Content(harmless(one_line(text, 200)))
