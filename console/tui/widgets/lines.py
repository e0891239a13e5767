"""How text gets to the screen. Every widget draws `Span`s, which are never markup and always harmless."""

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from cells.home import harmless
from console.views.lines import Line, Span, Tone

# The only colours that text has, and none alone tells a state. As component classes they would be
# worked out for every widget, which was a fifth of the time to the first frame.
TONES: dict[Tone, str] = {
    "plain": "$foreground",
    "dim": "$foreground 62%",
    "strong": "bold $foreground",
    "accent": "$text-primary",
    "key": "bold $text-accent",
    "good": "$text-success",
    "warn": "$text-warning",
    "bad": "$text-error",
    "off": "strike $foreground 45%",
    "lit": "bold reverse $text-primary",
}
TERMINAL_TONES: dict[Tone, str] = {**TONES, "dim": "dim $foreground", "off": "dim strike $foreground"}


class LinesView(ScrollView, can_focus=False):
    """Draws only the lines that are in sight."""

    _tones_basis: object = None
    _tones: dict[Tone, Style]

    class Picked(Message):
        def __init__(self, target: str):
            super().__init__()
            self.target = target

    def segment(self, text: str, span: Span, over: Style | None = None) -> Segment:
        style = self._style_of(span.tone) + over
        if span.target:
            style += Style.from_meta({"target": span.target})
        return Segment(text, style)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._tones_basis = None

    def _style_of(self, tone: Tone) -> Style:
        """Kept for as long as the theme and the widget's own style stay the same."""
        basis = self.app.theme, self.visual_style
        if basis != self._tones_basis:
            self._tones_basis, self._tones = basis, {}
        if tone not in self._tones:
            tones = TERMINAL_TONES if self.app.current_theme.ansi else TONES
            self._tones[tone] = (self.visual_style + self.app.stylesheet.parse_style(tones[tone])).rich_style
        return self._tones[tone]

    def row(self, spans: Line, width: int, over: Style | None = None) -> Strip:
        """One line of exactly `width` cells. What is too long ends in an ellipsis."""
        # Four characters a cell is room enough for accents, and spares measuring a huge line.
        texts = [harmless(span.text[: width * 4]).replace("\n", " ").replace("\t", " ") for span in spans]
        widths = list(map(_fixed_width, spans, texts))
        room, shares = max(width - sum(widths), 0), sum(span.flex for span in spans)
        segments = []
        for span, text, cells in zip(spans, texts, widths, strict=True):
            if span.flex:
                cells = room * span.flex // shares
                room, shares = room - cells, shares - span.flex
            segments.append(self.segment(_fit(text, cells, span.right), span, over))
        return Strip(segments).adjust_cell_length(width, self.rich_style + over)

    def set_line_count(self, count: int) -> None:
        # Laying the screen out again is slow, and needless unless a scrollbar comes or goes.
        height = self.size.height
        if (
            self.styles.is_auto_height
            or (count > height) != (self.virtual_size.height > height)
            or not height
        ):
            self.virtual_size = Size(0, count)
        elif count != self.virtual_size.height:
            self.set_reactive(ScrollView.virtual_size, Size(0, count))
            if count > height:
                self.vertical_scrollbar.window_virtual_size = count
                self.scroll_y = min(self.scroll_y, count - height)

    def scroll_lines(self, lines: int) -> None:
        self.scroll_to(y=self.scroll_offset.y + lines, animate=False)

    def on_click(self, event: events.Click) -> None:
        if target := event.style.meta.get("target"):
            self.post_message(self.Picked(target))


def _fixed_width(span: Span, text: str) -> int:
    if span.flex:
        return 0
    if span.width is None:
        return cell_len(text)
    return span.width


def _fit(text: str, cells: int, right: bool) -> str:
    if not cells:
        return ""
    spare = cells - cell_len(text)
    if spare < 0:
        return set_cell_size(text, cells - 1) + "…"
    if right:
        return " " * spare + text
    return text + " " * spare
