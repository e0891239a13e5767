"""Wrapped, scrolling text of any length."""

import itertools
from collections.abc import Callable, Iterator, Sequence

from rich.segment import Segment
from textual.geometry import Size
from textual.strip import Strip

from cells.home import harmless
from console.tui.private import divide_line
from console.tui.widgets.lines import LinesView
from console.views.lines import Line, Span

# Text is wrapped only this far past what is in sight, and a huge line only a piece at a time.
LOOK_AHEAD = 120
PIECE = 4000
FAR = 12_000


class TextView(LinesView):
    """Shows paragraphs. Each is a string or spans, and may hold newlines.

    With `more`, the last line in sight says so whenever the text goes on below. It gets "3 more lines".
    """

    def __init__(self, *paragraphs: str | Line, classes: str | None = None):
        super().__init__(classes=classes)
        self.more: Callable[[str], str] | None = None
        self.paragraphs: Sequence[Line] = [_spans(paragraph) for paragraph in paragraphs]
        self._wrapped: list[Line] = []
        self._rest: Iterator[Line] = iter(())
        self._width = -1

    @property
    def text(self) -> str:
        return "\n".join("".join(span.text for span in paragraph) for paragraph in self.paragraphs)

    def show(self, *paragraphs: str | Line, keep_scroll: bool = False) -> None:
        shown = [_spans(paragraph) for paragraph in paragraphs]
        if shown == self.paragraphs:
            return
        self.paragraphs, self._width = shown, -1
        if not keep_scroll and self.scroll_y:
            self.scroll_to(y=0, animate=False)
        self.on_resize()

    def scroll_far_down(self) -> None:
        """To the end, or, of a huge text, as far as can be wrapped in a moment."""
        self._wrapped += itertools.islice(self._rest, FAR)
        self.set_line_count(len(self._wrapped))
        self.scroll_to(y=len(self._wrapped), animate=False)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._wrap_to_sight(width - self.styles.scrollbar_size_vertical)
        return len(self._wrapped)

    def on_resize(self) -> None:
        self._wrap_to_sight(self.size.width - self.styles.scrollbar_size_vertical)
        self.refresh()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._wrap_to_sight(self._width)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        spans = self._line(y)
        segments: list[Segment] = [self.segment(span.text, span) for span in spans]
        return Strip(segments).adjust_cell_length(self.size.width, self.rich_style)

    def _line(self, y: int) -> Line:
        index = y + self.scroll_offset.y
        left = len(self._wrapped) - index
        if left <= 0:
            return ()
        if self.more and left > 1 and y == self.size.height - 1:
            if left >= LOOK_AHEAD:
                return [Span(self.more("over 100 more lines"), "warn")]
            return [Span(self.more(f"{left} more lines"), "warn")]
        return self._wrapped[index]

    def _wrap_to_sight(self, width: int) -> None:
        if width != self._width:
            self._width, self._wrapped = width, []
            self._rest = _wrap(self.paragraphs, width)
        wanted = self.scroll_offset.y + self.size.height + LOOK_AHEAD - len(self._wrapped)
        self._wrapped += itertools.islice(self._rest, max(wanted, 0))
        self.set_line_count(len(self._wrapped))


def _spans(paragraph: str | Line) -> Line:
    if isinstance(paragraph, str):
        return [Span(paragraph)]
    return paragraph


def _wrap(paragraphs: Sequence[Line], width: int) -> Iterator[Line]:
    if width <= 0:
        return
    for paragraph in paragraphs:
        line: list[Span] = []
        for span in paragraph:
            for number, text in enumerate(span.text.replace("\r\n", "\n").split("\n")):
                for start in range(0, len(text) or 1, PIECE):
                    if number or start:
                        yield from _fold(line, width)
                        line = []
                    line.append(span._replace(text=harmless(text[start : start + PIECE]).expandtabs(4)))
        yield from _fold(line, width)


def _fold(spans: Line, width: int) -> Iterator[Line]:
    text = "".join(span.text for span in spans)
    starts = list(itertools.accumulate((len(span.text) for span in spans), initial=0))
    for begin, end in itertools.pairwise([0, *divide_line(text, width), len(text)]):
        yield [
            span._replace(text=span.text[max(begin - start, 0) : end - start])
            for span, start in zip(spans, starts, strict=False)
            if start < end and start + len(span.text) > begin
        ]
