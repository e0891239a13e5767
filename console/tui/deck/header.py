"""The top line, and the tabs under it when one pane shows at a time."""

from collections.abc import Sequence
from typing import Any

from cells.home import Fault, Home, abbreviate, duration, plural, recent_faults
from console.tui.panes.pane import Pane
from console.tui.screens.reader import Reader
from console.tui.widgets.bar import Bar
from console.tui.work import in_worker
from console.views.lines import Line, Span, Tone, dotted
from console.views.measuring import cells_of

PATH_CELLS = 32
ROOMY = 120


class Header(Bar):
    def __init__(self, home: Home, banner: str):
        super().__init__(id="header")
        self._home = home
        self._place = Span(_shortened(abbreviate(home.root)), "dim")
        if banner:
            self._place = Span(banner, "warn")
        self._counts: Sequence[str] = ()
        self._drafts = 0
        self._faults: list[Fault] = []
        self._nodecode = ""

    def show_counts(self, counts: Sequence[str], drafts: int) -> None:
        self._counts = counts
        self._drafts = drafts
        self._redraw()

    def show_nodecode(self, status: str) -> None:
        self._nodecode = status
        self._redraw()

    def on_resize(self) -> None:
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
        spans = [Span(dotted(*self._counts), "strong", flex=1)]
        if self._drafts:
            spans.append(Span(f" ✎ {plural(self._drafts, 'draft')} ", "warn", target="drafts"))
        if self._faults:
            spans.append(Span(f" ! {plural(len(self._faults), 'fault')} ", "bad", target="faults"))
        if self._home.read_only:
            spans.append(Span(" read-only ", "warn"))
        if self._nodecode:
            spans.append(Span(f" {self._nodecode} ", "good"))
        name, place = [Span(" celldeck ", "key"), Span(" ")], [self._place, Span("   ")]
        if cells_of([*name, *place, *spans]) > self.app.size.width:  # the counts matter more
            place = []
        self.show([*name, *place, *spans])


def tabs(panes: Sequence[Pane[Any]], active: Pane[Any], width: int) -> Line:
    spans = []
    for pane in panes:
        name = pane.view.NAME
        title_tone: Tone = "plain"
        count_tone: Tone = "warn"
        if pane is active:
            title_tone = count_tone = "lit"
        spans.append(Span(f" {pane.hotkey} {pane.view.TITLE} ", title_tone, target=name))
        if pane.view.shown_alarm():
            spans.append(Span(f"{_tab_count(pane, width)} ", count_tone, target=name))
    return spans


def _tab_count(pane: Pane[Any], width: int) -> str:
    if pane.view.problem:
        return "!"
    alarm: str = pane.view.shown_alarm()
    if width >= ROOMY:
        return alarm
    counts = [int(word) for word in alarm.split() if word.isdigit()]
    return str(sum(counts) or "!")


def _shortened(path: str) -> str:
    if len(path) <= PATH_CELLS:
        return path
    return "…" + path[1 - PATH_CELLS :]
