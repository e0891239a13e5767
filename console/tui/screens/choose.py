from collections.abc import Iterable
from typing import Generic, TypeVar

from textual.widget import Widget

from console.tui.keys import key
from console.tui.screens.dialog import Dialog
from console.tui.widgets.rows import RowList
from console.tui.widgets.text_view import TextView
from console.views.face import Menu
from console.views.lines import Span
from console.views.measuring import height_of
from console.views.rows import Rows

T = TypeVar("T")

MOST_LINES = 14  # of the list, and of the description
FRAME_LINES = 4
TEXT_CELLS = 70  # a little less than the width, since lines break between words
MEASURED = 100


class Choose(Dialog, Generic[T]):
    """Pick one of a menu's values."""

    BINDINGS = [
        key("enter", "choose.pick", "Choose"),
        *(key(f"{n}", f"choose.number_{n}", "", show=False, action=f"number({n})") for n in range(1, 10)),
    ]

    def __init__(self, menu: Menu[T]):
        super().__init__(menu.title)
        self._menu = menu
        self._detail = TextView(classes="detail")
        self._rows: Rows[int] = Rows(self._moved)
        self._list = RowList(self._rows, lambda index, width: menu.draw(menu.values[index]))

    def body(self) -> Iterable[Widget]:
        self._list.styles.height = len(self._menu.values)
        self._detail.styles.height = self._detail_lines() + 1  # and its border
        return self._list, self._detail

    def on_mount(self) -> None:
        self._rows.show(range(len(self._menu.values)))
        self._list.sync()
        self.set_focus(self._list)

    def action_pick(self) -> None:
        self.action_close()
        if self._rows.selected is not None:
            self.app.call_later(self._menu.chosen, self._menu.values[self._rows.selected])

    def action_number(self, number: int) -> None:
        count = len(self._menu.values)
        if self._menu.numbered and number <= count:
            self._rows.select(number - 1)
            self._list.sync()
            # With ten or more, a digit may be the start of a number, so it only moves there.
            if count < 10:
                self.action_pick()

    def on_row_list_opened(self) -> None:
        self.action_pick()

    def _detail_lines(self) -> int:
        """Enough for the longest description, so that the dialog keeps its size as the selection moves."""
        values = self._menu.values
        texts = [self._menu.describe(value) for value in values[:MEASURED]]
        longest = max((_height(text) for text in texts), default=0)
        free = self.app.size.height - min(len(values), MOST_LINES) - FRAME_LINES
        return max(min(longest, MOST_LINES, free), 1)

    def _moved(self, by_hand: bool) -> None:
        if self._rows.selected is not None:
            self._detail.show(self._menu.describe(self._menu.values[self._rows.selected]))


def _height(text: str) -> int:
    return height_of([[Span(line or " ")] for line in text.splitlines()[:MOST_LINES]], TEXT_CELLS)
