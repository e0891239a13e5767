"""Shares the pane's room between the list and the detail."""

import time

from console.tui.panes.pane import Pane
from console.views.agents.view import AgentsView

# The detail's padding and its scrollbar.
MARGINS = 2
# The detail keeps at least this share of the pane, however many agents there are.
DETAIL_SHARE = 0.4
# Subagents come and go, and a detail that moved with each of them could not be read.
SHRINKS_AFTER = 30.0


class AgentsPane(Pane[AgentsView]):
    VIEW = AgentsView

    _lines_kept = 0
    _filled_at = 0.0

    def redraw(self) -> None:
        width, height = self.size
        if width:
            self.view.detail_width = width - MARGINS
        lines = self._lines_for_rows()
        if height:
            lines = min(lines, int(height * (1 - DETAIL_SHARE)))
        self.parts.rows.styles.height = lines
        super().redraw()

    def _lines_for_rows(self) -> int:
        """The list grows at once, and gives lines back only after it has not needed them for a while."""
        needed, now = min(len(self.view.rows.keys), 100), time.monotonic()
        is_long_unfilled = now - self._filled_at > SHRINKS_AFTER
        if needed >= self._lines_kept or is_long_unfilled or not needed:
            self._lines_kept, self._filled_at = needed, now
        return self._lines_kept


PANE = AgentsPane
