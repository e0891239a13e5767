"""The one list that every pane uses. It draws only the rows in sight, however many there are."""

from collections.abc import Callable
from typing import Generic, TypeVar

from rich.style import Style
from textual import events
from textual.message import Message
from textual.strip import Strip

from console.tui.keys import key
from console.tui.widgets.lines import LinesView
from console.views.lines import Line, Span
from console.views.rows import Rows

K = TypeVar("K")


class RowList(LinesView, Generic[K], can_focus=True, inherit_bindings=False):
    """Shows `rows`, and moves their selection. `draw(key, width)` gives a row's spans."""

    COMPONENT_CLASSES = {"rows--selected"}
    BINDINGS = [
        key("j,down", "list.down", "Down", show=False, action="step(1)"),
        key("k,up", "list.up", "Up", show=False, action="step(-1)"),
        key("pagedown", "list.page_down", "Page down", show=False, action="page(1)"),
        key("pageup", "list.page_up", "Page up", show=False, action="page(-1)"),
        key("g,home", "list.first", "First row", show=False),
        key("G,end", "list.last", "Last row", show=False),
    ]

    class Moved(Message):
        """The operator moved the selection."""

    class Opened(Message):
        """The selected row was double-clicked."""

    def __init__(self, rows: Rows[K], draw: Callable[[K, int], Line]):
        super().__init__()
        self.rows = rows
        self._draw = draw
        # As of the last `sync`.
        self._selected: K | None = None
        self._index = -1
        self._in_sight: dict[int, Line] = {}

    def sync(self) -> None:
        """Catch up with the rows. A selection that stays keeps its place in sight; no change, no paint."""
        rows = self.rows
        offset = self._index - self.scroll_offset.y
        was_in_sight = 0 <= offset < self.size.height
        has_moved = rows.index != self._index
        self.set_line_count(len(rows.keys))
        if rows.selected != self._selected:
            self._reveal()
        elif has_moved and was_in_sight and self.scroll_offset.y:
            self._scroll(rows.index - offset)
        elif has_moved and was_in_sight:
            self._reveal()
        self._selected, self._index = rows.selected, rows.index
        top, width = self.scroll_offset.y, self.scrollable_content_region.width - 2
        shown = enumerate(rows.keys[top : top + self.size.height], top)
        in_sight = {index: self._draw(row, width) for index, row in shown}
        if has_moved or in_sight.keys() != self._in_sight.keys():
            self.refresh()
        else:
            for index, spans in in_sight.items():
                if spans != self._in_sight[index]:
                    self.refresh_line(index)
        self._in_sight = in_sight

    def shrink_to_rows(self) -> None:
        """Take only the room that the rows need, up to the stylesheet's max-height."""
        self.styles.height = min(len(self.rows.keys), 100)

    def render_line(self, y: int) -> Strip:
        index, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        if index >= len(self.rows.keys):
            return Strip.blank(width, self.rich_style)
        spans = self._draw(self.rows.keys[index], width - 2)
        if index != self.rows.index:
            return self.row([Span(" "), *spans, Span(" ")], width)
        lit = self.get_component_rich_style("rows--selected")
        return self.row(
            [Span("▌", "accent"), *spans, Span(" ")], width, Style(bgcolor=lit.bgcolor, bold=lit.bold)
        )

    def action_step(self, rows: int) -> None:
        self._move(self.rows.index + rows, backwards=rows < 0)

    def action_page(self, pages: int) -> None:
        self.action_step(pages * max(self.size.height - 1, 1))

    def action_first(self) -> None:
        self._move(0)

    def action_last(self) -> None:
        self._move(len(self.rows.keys) - 1, backwards=True)

    def on_mount(self) -> None:
        self.sync()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None:
            return
        index = offset.y + self.scroll_offset.y
        if index < len(self.rows.keys):
            self._move(index)
            if event.chain == 2:
                self.post_message(self.Opened())

    def on_resize(self) -> None:
        self._reveal()

    def _move(self, index: int, *, backwards: bool = False) -> None:
        self.rows.move(index, backwards=backwards)
        self._reveal()
        self.sync()
        self.post_message(self.Moved())

    def _reveal(self) -> None:
        """Scroll to the selection, and to the heading right above it."""
        index, height = self.rows.index, self.size.height
        if index < 0 or not height:
            return
        first = index
        if index > 0 and height > 1 and not self.rows.selectable(self.rows.keys[index - 1]):
            first = index - 1
        self._scroll(max(min(self.scroll_offset.y, first), index - height + 1))

    def _scroll(self, top: int) -> None:
        if top != self.scroll_offset.y:
            self.scroll_to(y=top, animate=False, force=True)
