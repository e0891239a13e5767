"""Which panes get room on a wide screen, and the shelf that holds the others in a line each."""

from collections.abc import Sequence
from typing import Any

from textual.strip import Strip

from console.tui.panes.pane import Pane
from console.tui.widgets.lines import LinesView
from console.views.lines import Line, Span
from console.views.panes import PANES

COLUMN_SHARES = {"left": 11, "right": 9}
DRAFT_SHARE = 8  # added to the share of a pane in which the operator writes


def column_of(side: str, panes: Sequence[Pane[Any]]) -> list[Pane[Any]]:
    """The panes of one column, from the top."""
    column = [pane for pane in panes if PANES[pane.view.NAME].column == side]
    return sorted(column, key=lambda pane: -PANES[pane.view.NAME].share)


def share_height(panes: Sequence[Pane[Any]]) -> None:
    for pane in panes:
        share = PANES[pane.view.NAME].share
        if pane.editor:
            share += DRAFT_SHARE
        pane.styles.height = f"{share}fr"


class Shelf(LinesView):
    """Two panes to a line. A click on one opens it."""

    def __init__(self) -> None:
        super().__init__(id="shelf")
        self._lines: list[Line] = []

    def show(self, panes: Sequence[Pane[Any]]) -> None:
        entries = [_entry(pane) for pane in panes]
        lines = [_side_by_side(entries[start : start + 2]) for start in range(0, len(entries), 2)]
        if lines != self._lines:
            self._lines = lines
            self.styles.height = len(lines)
            self.refresh()

    def render_line(self, y: int) -> Strip:
        if y >= len(self._lines):
            return Strip.blank(self.size.width, self.rich_style)
        cells = self.size.width * COLUMN_SHARES["left"] // sum(COLUMN_SHARES.values())
        left, right = self._lines[y][:3], self._lines[y][3:]
        return Strip.join([self.row(left, cells), self.row(right, self.size.width - cells)])


def _entry(pane: Pane[Any]) -> Line:
    name = pane.view.NAME
    return [
        Span(f"   {pane.hotkey} ", "key", target=name),
        Span(pane.view.TITLE, target=name),
        Span(f"  {pane.view.shown_brief()}", "dim", flex=1, target=name),
    ]


def _side_by_side(entries: Sequence[Line]) -> Line:
    return [span for entry in entries for span in entry]
