"""Tells the view how wide its detail is, so that each moment of a timeline takes one line."""

from console.tui.panes.pane import Pane
from console.views.agents.view import AgentsView

# The detail's padding and its scrollbar.
MARGINS = 2


class AgentsPane(Pane[AgentsView]):
    VIEW = AgentsView

    def redraw(self) -> None:
        if self.size.width:
            self.view.detail_width = self.size.width - MARGINS
        super().redraw()


PANE = AgentsPane
