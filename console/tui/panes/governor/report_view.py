"""Draws the window on the report."""

from collections.abc import Callable

from textual import events
from textual.strip import Strip

from cells.governor import Report
from cells.home import Refusal
from console.tui.widgets.lines import LinesView
from console.tui.work import in_worker
from console.views.governor.window import Lines, ReportWindow


class ReportView(LinesView):
    def __init__(self, report: Report, clock: Callable[[], float], status: Callable[[str], None]):
        super().__init__(classes="detail")
        self.window = ReportWindow(report, self)
        self._clock = clock
        self._status = status

    @property
    def lines_high(self) -> int:
        return max(self.size.height, 1)

    def fetch(self, read: Callable[[], Lines], done: Callable[[Lines | Refusal], None]) -> None:
        in_worker(self, read, done, done)

    def show_status(self, text: str) -> None:
        self.call_later(self._status, text)

    def redraw(self) -> None:
        self.refresh()

    def render_line(self, y: int) -> Strip:
        return self.row(self.window.row(y, self._clock()), self.size.width)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.window.move(-3)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.window.move(3)

    def on_unmount(self) -> None:
        self.window.stop_searching()
