"""A pane's filter box, which is there only while it is in use."""

from collections.abc import Callable

from textual.widget import Widget

from console.tui.widgets.filter_box import FilterBox


class Filtering:
    def __init__(self, pane: Widget, changed: Callable[[str], None], leave: Callable[[], None]):
        self._pane = pane
        self._changed = changed
        self._leave = leave
        self._box: FilterBox | None = None

    @property
    def is_open(self) -> bool:
        return self._box is not None

    async def open(self, after: Widget) -> None:
        if not self._box:
            self._box = FilterBox(self._changed, self._leave, self.clear)
            await self._pane.mount(self._box, after=after)
        self._box.take_focus()

    def clear(self) -> None:
        if self._box:
            self._leave()
            self._box.remove()
            self._box = None
            self._changed("")
