"""An entry's versions as diffs, and the entries that are gone."""

import difflib
from collections.abc import Callable, Iterable

from textual.widget import Widget

from cells.home import Home, duration, one_line
from cells.nachos import OTHER, Entry, Note, Shelf, Version, heir_of
from console.tui.keys import key
from console.tui.screens.dialog import Dialog
from console.tui.widgets.rows import RowList
from console.tui.widgets.text_view import TextView
from console.tui.work import in_worker
from console.views.lines import Line, Span, Tone
from console.views.rows import Rows

TONES: dict[str, Tone] = {"+": "good", "-": "bad", "@": "dim"}


class HistoryScreen(Dialog):
    BINDINGS = [key("enter,r", "history.restore", "Restore", "Bring this version back")]

    def __init__(
        self,
        home: Home,
        entry: Entry | None,
        own: list[Version],
        everything: list[Version],
        shelf: Shelf,
        restore: Callable[[Version, str], None],
    ):
        super().__init__("History: what restoring a version would change")
        self._home = home
        self._entry = entry
        self._own = set(own)
        self._restore = restore
        self._shelf = shelf
        present = {entry.slug for entry in shelf.entries}
        others = [version for version in everything if version not in self._own]
        gone = [version for version in others if not {version.key, version.successor} & present]
        outside = [
            version
            for version in others
            if version.key in present and (version.by == OTHER or not version.successor)
        ]
        groups = {entry.title if entry else "": own, "deleted": gone, "other entries": outside}
        self._listed: list[str | Version] = []
        for name, versions in groups.items():
            if versions:
                self._listed += [name, *versions]
        self._rows: Rows[str | Version] = Rows(self._moved, lambda row: isinstance(row, Version))
        self._list = RowList(self._rows, self._draw)
        self._diff = TextView("No earlier versions are kept yet.", classes="detail")

    def body(self) -> Iterable[Widget]:
        return self._list, self._diff

    def on_mount(self) -> None:
        self._rows.show(self._listed)
        self._list.sync()
        self.set_focus(self._list)

    def action_restore(self) -> None:
        if isinstance(version := self._rows.selected, Version):
            self.action_close()
            self._restore(version, (self._current(version) or version).title)

    def _current(self, version: Version) -> Entry | None:
        if self._entry and version in self._own:
            return heir_of(version, self._shelf, self._entry.title)
        return heir_of(version, self._shelf)

    def _draw(self, row: str | Version, width: int) -> Line:
        if isinstance(row, str):
            return [Span(row, "accent", flex=1)]
        return [
            Span(f"  until {duration(self._home.clock() - row.at)} ago", "dim", 17),
            Span(row.title, width=width // 4),
            Span(f" {one_line(row.body, 120)}", "dim", flex=1),
            Span(" ↺ outside" if row.by == OTHER else "", "warn"),
        ]

    def _moved(self, by_hand: bool) -> None:
        if not isinstance(version := self._rows.selected, Version):
            return
        current = self._current(version)

        def show(lines: list[Line]) -> None:
            if self._rows.selected is version:
                self._diff.show(*lines)

        in_worker(self, lambda: _diff(current, version.note), show)


def _diff(current: Entry | None, then: Note) -> list[Line]:
    now = []
    if current:
        now = current.note.markdown().splitlines()
    lines = list(difflib.unified_diff(now, then.markdown().splitlines(), lineterm=""))
    if not lines:
        return [[Span("The same as now.")]]
    return [[Span(line, TONES.get(line[0], "plain"))] for line in lines[2:]]  # the first two name files
