from textual.strip import Strip

from console.tui.widgets.lines import LinesView
from console.views.lines import Line


class Bar(LinesView):
    """A single row."""

    _spans: Line = ()

    def show(self, spans: Line) -> None:
        if spans != self._spans:
            self._spans = spans
            self.refresh()

    def render_line(self, y: int) -> Strip:
        return self.row(self._spans, self.size.width)
