"""The widgets that show a view's parts."""

from collections.abc import Iterator
from typing import Any

from textual.containers import Vertical
from textual.geometry import Size
from textual.widget import Widget

from console.tui.widgets.bar import Bar
from console.tui.widgets.rows import RowList
from console.tui.widgets.text_view import TextView
from console.views.lines import Span
from console.views.measuring import height_of
from console.views.view import View


class Body:
    def __init__(self, view: View[Any, Any]):
        self.notice = TextView(classes="notice")
        self.rows = RowList(view.rows, view.row)
        self.detail = TextView(classes="detail")
        if "choices" in view.PARTS:
            self.detail.more = self._more_below
        self.choices = TextView(classes="choices")
        self.detail_lines = 4  # the most that the detail and its choices may take together
        self._heading = TextView(classes="heading")
        self._summary = Bar()
        self._view = view
        self._detailed = ""

    def widgets(self) -> Iterator[Widget]:
        detail: Widget = self.detail
        if "choices" in self._view.PARTS:
            detail = Vertical(self.detail, self.choices, classes="detail")
        by_part = {"heading": self._heading, "rows": self.rows, "summary": self._summary, "detail": detail}
        for part in self._view.PARTS:
            widget = by_part.get(part)
            if widget:
                yield widget

    def draw(self, size: Size) -> None:
        """Bring each widget up to date. One whose text is the same paints nothing."""
        view = self._view
        self._draw_problem()
        if view.snapshot is None:
            return
        self.rows.sync()
        if view.FIT_ROWS:
            self.rows.shrink_to_rows()
        if "heading" in view.PARTS:
            self._heading.show(*view.heading())
        if "summary" in view.PARTS:
            spans = view.summary()
            self._summary.display = bool(spans)
            self._summary.show(spans)
        if "choices" in view.PARTS:
            self._draw_choices(size)
        if "detail" in view.PARTS:
            self._draw_detail()

    def _more_below(self, lines: str) -> str:
        """Nobody must take the part of a command that is in sight for the whole."""
        key = self._view.key_of("pane.detail_down", "J")
        return f"↓ {lines} below · {key} scrolls"

    def _draw_problem(self) -> None:
        view = self._view
        if view.problem is None:
            self.notice.show()
        elif view.is_off:
            self.notice.show([Span(str(view.problem), "dim")])
        else:
            self.notice.show([Span(f"✗ {view.shorten(str(view.problem))}", "bad")])

    def _draw_detail(self) -> None:
        view = self._view
        detailed = view.selected_name()
        self.detail.show(*view.shown_detail(), keep_scroll=detailed == self._detailed)
        self._detailed = detailed

    def _draw_choices(self, size: Size) -> None:
        room = self.detail_lines
        choices = self._view.choices(size.width - 2, room - 3)
        self.choices.show(*choices)
        height = height_of(choices, size.width - 2)
        if self._view.rows.selected is None:
            self.detail.styles.max_height = None
        else:
            self.detail.styles.max_height = max(room - height - 2, 2)
