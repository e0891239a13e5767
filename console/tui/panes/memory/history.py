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
        self._home, self._entry, self._own, self._restore = home, entry, set(own), restore
        self._shelf, present = shelf, {entry.slug for entry in shelf.entries}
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
            self._listed += [name, *versions] if versions else []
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
            current = self._current(version)
            self._restore(version, current.title if current else version.title)

    def _current(self, version: Version) -> Entry | None:
        return heir_of(
            version, self._shelf, self._entry.title if self._entry and version in self._own else ""
        )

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

        in_worker(self, lambda: _diff(current.note if current else None, version.note), show)


def _diff(now: Note | None, then: Note) -> list[Line]:
    lines = difflib.unified_diff(
        now.markdown().splitlines() if now else [], then.markdown().splitlines(), lineterm=""
    )
    return [[Span(line, TONES.get(line[0], "plain"))] for line in list(lines)[2:]] or [
        [Span("The same as now.")]
    ]
