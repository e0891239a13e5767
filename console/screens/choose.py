from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

from textual.widget import Widget

from console.keys import key
from console.screens.dialog import Dialog
from console.widgets.lines import Line
from console.widgets.rows import RowList
from console.widgets.text_view import TextView

T = TypeVar("T")


class Choose(Dialog, Generic[T]):
    """Pick one of some values. `describe` gives the whole text of the selected one."""

    BINDINGS = [
        key("enter", "choose.pick", "Choose"),
        *(key(f"{n}", f"choose.number_{n}", "", show=False, action=f"number({n})") for n in range(1, 10)),
    ]

    def __init__(
        self,
        title: str,
        values: Sequence[T],
        draw: Callable[[T], Line],
        chosen: Callable[[T], object],
        describe: Callable[[T], str] = lambda value: "",
        numbered: bool = False,
    ):
        super().__init__(title)
        self._values = values
        self._chosen = chosen
        self._numbered = numbered
        self._describe = describe
        self._detail = TextView(classes="detail")
        self._rows: RowList[int] = RowList(lambda index, width: draw(values[index]), self._moved)

    def body(self) -> Iterable[Widget]:
        self._rows.styles.height = len(self._values)
        return self._rows, self._detail

    def on_mount(self) -> None:
        self._rows.show(range(len(self._values)))
        self.set_focus(self._rows)

    def action_pick(self) -> None:
        self.action_close()
        if self._rows.selected is not None:
            self.app.call_later(self._chosen, self._values[self._rows.selected])

    def action_number(self, number: int) -> None:
        if self._numbered and number <= len(self._values):
            self._rows.select(number - 1)
            # With ten or more, a digit may be the start of a number, so it only moves there.
            if len(self._values) < 10:
                self.action_pick()

    def on_row_list_opened(self) -> None:
        self.action_pick()

    def _moved(self, by_hand: bool) -> None:
        if self._rows.selected is not None:
            self._detail.show(self._describe(self._values[self._rows.selected]))
