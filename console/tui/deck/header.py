"""The top line, and the tabs under it when one pane shows at a time."""

from collections.abc import Sequence
from typing import Any

from cells.home import Fault, Home, abbreviate, duration, plural, recent_faults
from console.tui.panes.pane import Pane
from console.tui.screens.reader import Reader
from console.tui.widgets.bar import Bar
from console.tui.work import in_worker
from console.views.lines import Line, Span

PATH_CELLS = 32


class Header(Bar):
    def __init__(self, home: Home, banner: str):
        super().__init__(id="header")
        self._home, self._banner = home, banner
        self._counts: Sequence[str] = ()
        self._faults: list[Fault] = []
        self._nodecode = ""

    def show_counts(self, counts: Sequence[str]) -> None:
        self._counts = counts
        self._redraw()

    def show_nodecode(self, status: str) -> None:
        self._nodecode = status
        self._redraw()

    def reload_faults(self) -> None:
        def loaded(faults: list[Fault]) -> None:
            self._faults = faults
            self._redraw()

        in_worker(self, lambda: recent_faults(self._home), loaded)

    def faults_screen(self) -> Reader:
        now = self._home.clock()
        lines = [
            [Span(f"{duration(now - fault.at)} ago  {fault.source}  ", "dim"), Span(fault.message)]
            for fault in reversed(self._faults)
        ]
        return Reader("Faults of the last day", *(lines or [[Span("None.")]]))

    def _redraw(self) -> None:
        path = self._banner or abbreviate(self._home.root)
        self.show(
            [
                Span(" celldeck ", "key"),
                Span(
                    f" {path if len(path) <= PATH_CELLS else '…' + path[1 - PATH_CELLS :]}   ",
                    "warn" if self._banner else "dim",
                ),
                Span(" · ".join(self._counts), "strong", flex=1),
                Span(
                    f" ! {plural(len(self._faults), 'fault')} " if self._faults else "",
                    "bad",
                    target="faults",
                ),
                Span(" read-only " if self._home.read_only else "", "warn"),
                Span(f" {self._nodecode} " if self._nodecode else "", "good"),
            ]
        )


def tabs(panes: Sequence[Pane[Any]], active: Pane[Any], width: int) -> Line:
    spans = []
    for number, pane in enumerate(panes, 1):
        count = pane.badge if width >= 120 else pane.badge.partition(" ")[0]
        count = "!" if pane.view.problem and pane.badge else count
        lit = pane is active
        spans += [
            Span(f" F{number} {pane.view.TITLE} ", "lit" if lit else "plain", target=pane.view.NAME),
            Span(f"{count} " if count else "", "lit" if lit else "warn", target=pane.view.NAME),
            Span(" "),
        ]
    return spans
