"""The one list that every pane uses. It draws only the rows in sight, however many there are."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from rich.style import Style
from textual import events
from textual.message import Message
from textual.strip import Strip

from console.keys import key
from console.widgets.lines import Line, LinesView, Span

K = TypeVar("K")


class RowList(LinesView, Generic[K], can_focus=True, inherit_bindings=False):
    """Rows are named by keys. The selection follows its key, and moves only when that key goes.

    `draw(key, width)` gives a row's spans. `moved(by_hand)` is called at once when the selection changes,
    before any later key is handled.
    """

    COMPONENT_CLASSES = {"rows--selected"}
    BINDINGS = [
        key("j,down", "list.down", "Down", show=False, action="step(1)"),
        key("k,up", "list.up", "Up", show=False, action="step(-1)"),
        key("pagedown", "list.page_down", "Page down", show=False, action="page(1)"),
        key("pageup", "list.page_up", "Page up", show=False, action="page(-1)"),
        key("g,home", "list.first", "First row", show=False),
        key("G,end", "list.last", "Last row", show=False),
    ]

    class Opened(Message):
        """The selected row was double-clicked."""

    def __init__(
        self,
        draw: Callable[[K, int], Line],
        moved: Callable[[bool], None] = lambda by_hand: None,
        selectable: Callable[[K], bool] = lambda key: True,
        *,
        id: str | None = None,
    ):
        super().__init__(id=id)
        self._draw = draw
        self._moved = moved
        self._selectable = selectable
        self.keys: Sequence[K] = ()
        self.index = -1
        self._last_in_sight: list[Line] = []

    @property
    def selected(self) -> K | None:
        return self.keys[self.index] if self.index >= 0 else None

    def show(self, keys: Sequence[K], select: K | None = None) -> None:
        """Take new rows, perhaps with a new selection. A selection that stays keeps its place in sight."""
        before, offset = self.selected, self.index - self.scroll_offset.y
        was_in_sight = 0 <= offset < self.size.height
        self.keys = keys
        self.set_line_count(len(keys))
        self.index = self._position(before if select is None else select)
        if self.selected != before:
            self._reveal()
            self._moved(False)
        elif was_in_sight and self.scroll_offset.y:
            self._scroll(self.index - offset)
        elif was_in_sight:
            self._reveal()
        self.refresh()

    def shrink_to_rows(self) -> None:
        """Take only the room that the rows need, up to the stylesheet's max-height."""
        self.styles.height = min(len(self.keys), 100)

    def select(self, wanted: K) -> None:
        """Move the selection as the operator would."""
        self._move(self._position(wanted), 1)

    def redraw_if_changed(self) -> None:
        """For rows that show a time: an idle console should paint nothing."""
        top, width = self.scroll_offset.y, self.scrollable_content_region.width - 2
        in_sight = [self._draw(row, width) for row in self.keys[top : top + self.size.height]]
        if in_sight != self._last_in_sight:
            self._last_in_sight = in_sight
            self.refresh()

    def render_line(self, y: int) -> Strip:
        index, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        if index >= len(self.keys):
            return Strip.blank(width, self.rich_style)
        spans = self._draw(self.keys[index], width - 2)
        if index != self.index:
            return self.row([Span(" "), *spans, Span(" ")], width)
        lit = self.get_component_rich_style("rows--selected")
        return self.row(
            [Span("▌", "accent"), *spans, Span(" ")], width, Style(bgcolor=lit.bgcolor, bold=lit.bold)
        )

    def action_step(self, rows: int) -> None:
        self._move(self.index + rows, 1 if rows > 0 else -1)

    def action_page(self, pages: int) -> None:
        self.action_step(pages * max(self.size.height - 1, 1))

    def action_first(self) -> None:
        self._move(0, 1)

    def action_last(self) -> None:
        self._move(len(self.keys) - 1, -1)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and (index := offset.y + self.scroll_offset.y) < len(self.keys):
            self._move(index, 1)
            if event.chain == 2:
                self.post_message(self.Opened())

    def on_resize(self) -> None:
        self._reveal()

    def _move(self, index: int, direction: int) -> None:
        self.index = self._nearest(index, direction)
        self._reveal()
        self.refresh()
        self._moved(True)

    def _position(self, wanted: K | None) -> int:
        try:
            return self._nearest(0, 1) if wanted is None else self.keys.index(wanted)
        except ValueError:
            return self._nearest(self.index, 1)

    def _nearest(self, index: int, direction: int) -> int:
        """The first row that can be selected from `index` on, else the other way; -1 if there is none."""
        index = min(max(index, 0), len(self.keys) - 1)
        onward, back = range(max(index, 0), len(self.keys)), range(index, -1, -1)
        for candidates in (onward, back)[::direction]:
            for candidate in candidates:
                if self._selectable(self.keys[candidate]):
                    return candidate
        return -1

    def _reveal(self) -> None:
        height = self.size.height
        if self.index >= 0 and height:
            heading = self.index > 0 and height > 1 and not self._selectable(self.keys[self.index - 1])
            self._scroll(max(min(self.scroll_offset.y, self.index - heading), self.index - height + 1))

    def _scroll(self, top: int) -> None:
        if top != self.scroll_offset.y:
            self.scroll_to(y=top, animate=False, force=True)
