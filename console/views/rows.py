"""A list of rows and its selection."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

K = TypeVar("K")


class Rows(Generic[K]):
    """Rows are named by keys. The selection follows its key, and moves by itself only when that key goes.

    `moved(by_hand)` is called as soon as the selection changes, before any later key is handled.
    """

    def __init__(
        self,
        moved: Callable[[bool], None] = lambda by_hand: None,
        selectable: Callable[[K], bool] = lambda key: True,
    ):
        self.keys: Sequence[K] = ()
        self.index = -1
        self.selectable = selectable
        self._moved = moved

    @property
    def selected(self) -> K | None:
        if self.index < 0:
            return None
        return self.keys[self.index]

    def show(self, keys: Sequence[K], select: K | None = None) -> None:
        """Take new rows, perhaps with a new selection."""
        before = self.selected
        if select is None:
            select = before
        self.keys = keys
        self.index = self._position(select)
        if self.selected != before:
            self._moved(False)

    def select(self, wanted: K) -> None:
        """Move the selection as the operator would."""
        self.move(self._position(wanted))

    def move(self, index: int, *, backwards: bool = False) -> None:
        self.index = self._nearest(index, backwards)
        self._moved(True)

    def _position(self, wanted: K | None) -> int:
        if wanted is None:
            return self._nearest(0)
        try:
            return self.keys.index(wanted)
        except ValueError:
            return self._nearest(self.index)

    def _nearest(self, index: int, backwards: bool = False) -> int:
        """The first row that can be selected from `index` on, else the other way; -1 if there is none."""
        index = min(max(index, 0), len(self.keys) - 1)
        searches = [range(max(index, 0), len(self.keys)), range(index, -1, -1)]
        if backwards:
            searches.reverse()
        for candidates in searches:
            for candidate in candidates:
                if self.selectable(self.keys[candidate]):
                    return candidate
        return -1
