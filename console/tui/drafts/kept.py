"""The drafts that were kept and are not open: mostly those whose question has ended meanwhile."""

from collections.abc import Iterable

from textual.widget import Widget

from cells.home import duration, one_line
from console.tui.keys import key
from console.tui.screens.confirm import Confirm
from console.tui.screens.dialog import Dialog
from console.tui.widgets.rows import RowList
from console.tui.widgets.text_view import TextView
from console.tui.work import in_worker
from console.views.drafts import KeptDraft
from console.views.lines import Line, Span
from console.views.rows import Rows
from console.views.workspace import Workspace


class KeptDraftsScreen(Dialog):
    BINDINGS = [
        key("y,enter", "drafts.copy", "Copy", "Copy the draft's text"),
        key("x", "drafts.discard", "Discard", "Discard the draft"),
    ]

    def __init__(self, workspace: Workspace, drafts: list[KeptDraft]):
        super().__init__("Drafts that were not sent")
        self._workspace = workspace
        self._text = TextView("None.", classes="detail")
        self._rows: Rows[KeptDraft] = Rows(self._moved)
        self._list = RowList(self._rows, self._draw)
        self._drafts = drafts

    def body(self) -> Iterable[Widget]:
        return self._list, self._text

    def on_mount(self) -> None:
        self._show()
        self.set_focus(self._list)

    def action_copy(self) -> None:
        if self._rows.selected:
            self.app.copy_to_clipboard(self._rows.selected.text)
            self.action_close()

    def action_discard(self) -> None:
        kept = self._rows.selected
        if kept:
            self.app.push_screen(Confirm("Discard this draft?", "Discard", lambda: self._discard(kept)))

    def _discard(self, kept: KeptDraft) -> None:
        self._workspace.drafts.drop(kept.name)
        in_worker(self.app, self._workspace.drafts.flush)
        self._drafts = [other for other in self._drafts if other is not kept]
        self._show()

    def _show(self) -> None:
        self._rows.show(self._drafts)
        self._list.sync()

    def _draw(self, kept: KeptDraft, width: int) -> Line:
        age = duration(self._workspace.home.clock() - kept.at)
        return [
            Span(kept.pane, "accent", 11),
            Span(one_line(kept.about or kept.text, 200), flex=1),
            Span(f" {age} ago", "dim"),
        ]

    def _moved(self, by_hand: bool) -> None:
        if self._rows.selected:
            self._text.show(self._rows.selected.text)
        else:
            self._text.show("None.")
