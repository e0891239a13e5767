"""The sessions above a window on the report."""

from collections.abc import Iterable

from textual.widget import Widget

from console.tui.panes.governor.report_view import ReportView
from console.tui.panes.pane import Pane
from console.views.actions import action
from console.views.governor.report import Tail
from console.views.governor.snapshot import Snapshot
from console.views.governor.view import GovernorView
from console.views.workspace import Workspace


class GovernorPane(Pane[GovernorView]):
    VIEW = GovernorView

    def __init__(self, workspace: Workspace, hotkey: str):
        super().__init__(workspace, hotkey)
        self.report = ReportView(self.view.governor.report, workspace.home.clock, self.messages.set_status)
        self.window = self.report.window
        self._shown: Snapshot | None = None

    def body(self) -> Iterable[Widget]:
        return *super().body(), self.report

    def shown(self) -> None:
        snapshot = self.view.loaded
        tail = snapshot.tail
        if snapshot is self._shown:
            tail = Tail(tail.lines)  # only the filter has changed, so nothing is new
        self._shown = snapshot
        self.window.show(tail, snapshot.sessions, self.view.filter.casefold().split())

    def scroll_detail(self, lines: int) -> None:
        self.window.move(lines)

    @action("governor.follow", "f", "Follow", "Follow the end of the report, or stop")
    def follow(self) -> None:
        if self.window.following:
            self.window.pause()
        else:
            self.window.follow()

    @action("governor.page_up", "pageup", "Older lines", arguments=(-1,), footer=False)
    @action("governor.page_down", "pagedown", "Newer lines", arguments=(1,), footer=False)
    def page(self, pages: int) -> None:
        self.window.move(pages * max(self.report.lines_high - 1, 1))

    @action("governor.start", "g,home", "The start of the report", footer=False)
    def to_start(self) -> None:
        self.window.to_start()

    @action("governor.end", "G,end", "The end of the report", footer=False)
    def to_end(self) -> None:
        self.window.follow()


PANE = GovernorPane
