"""How a question looks: as a row, in the detail, and as keys to press."""

from collections.abc import Mapping

from rich.cells import cell_len

from cells.home import ENDED, IDLE, SessionRecord, duration, one_line
from cells.questions import BadItem, Item
from cells.questions.board import standing
from cells.questions.items import ANSWERED, PENDING
from console.views.lines import Line, Span, Tone

EMPTY = (
    [Span("No questions yet.", "strong")],
    [Span("What an agent asks appears here, and one key answers it.\n", "dim")],
    [Span("Connect an agent  ", "dim"), Span("celldeck connect claude", "accent")],
    [Span("Or try it         ", "dim"), Span('celldeck dq ask "Ship it?" --option Yes', "accent")],
)
URGENT_SECONDS = 15 * 60


def item_row(item: Item, asker: SessionRecord, now: float, width: int, id_width: int) -> Line:
    waiting = item.state == PENDING
    start = [
        Span(f"#{item.id}", "key" if waiting else "dim", id_width + 1),
        Span(asker.name, "accent" if waiting else "dim", 12),
        Span(" "),
        Span(one_line(item.question, 200), "strong" if waiting else "dim", flex=1),
    ]
    status = Span(f" {standing(item, asker, now)}", _tone(item, asker, now))
    if waiting:
        return [
            *start,
            Span(duration(now - item.created), "dim", 5, right=True),
            status._replace(width=10, right=True),
        ]
    if item.state != ANSWERED:
        return [*start, status]
    if item.is_note:
        return [*start[:-1], Span(f"✎ {one_line(item.answer, 200)}", "dim", flex=1), status]
    answer = f" ✓ {one_line(item.answer, 60)}"
    return [*start, Span(answer, "good", min(cell_len(answer), width // 5)), Span(" ·", "dim"), status]


def bad_row(bad: BadItem) -> Line:
    return [Span(f"✗ item {bad.position} is bad: {bad.cause}", "bad", flex=1)]


def item_detail(item: Item, asker: SessionRecord, follow_ups: list[Item], now: float) -> list[Line]:
    facts = [
        asker.label,
        asker.client,
        asker.branch,
        asker.activity(now),
        f"{duration(now - item.created)} ago",
    ]
    lines: list[Line] = [
        [Span(item.question, "strong")],
        [Span(" · ".join(filter(None, facts)), "dim")],
    ]
    if item.state == ANSWERED:
        lines.append([Span("\n✓ ", "good"), Span(item.answer)])
    if item.state != PENDING:
        hint = (
            ": f forwards it"
            if item.state == ANSWERED and not item.delivered and asker.state == ENDED
            else ""
        )
        lines.append([Span(standing(item, asker, now) + hint, _tone(item, asker, now))])
    for note in follow_ups:
        same = note.session == item.session
        lines.append(
            [Span(f"#{note.id} corrects it: {note.answer}" if same else f"Forwarded as #{note.id}", "dim")]
        )
    return lines


def item_choices(
    item: Item, keymap: Mapping[str, str], width: int, most_lines: int, paused: bool
) -> list[Line]:
    """The answers on offer, side by side as far as they fit. Those left over are behind Enter."""

    def offer(binding: str, key: str, words: str) -> list[Span]:
        action = f"questions.{binding}"
        key = keymap.get(action, key).partition(",")[0]
        return [
            Span(f"{'·' * len(key) if paused else key} ", "off" if paused else "key", target=action),
            Span(words, "off" if paused else "plain", target=action),
        ]

    if item.state != PENDING:
        return []
    options = [offer(f"option_{n}", str(n), one_line(o)) for n, o in enumerate(item.options[:9], 1)]
    write = [offer("write", "a", "Write your own" if options else "Write an answer")] * item.allow_text
    while True:
        hidden = len(item.options) - len(options)
        lines = _flowed(
            [*options, *[offer("choose", "Enter", f"{hidden} more")] * (hidden > 0), *write], width
        )
        if not options or sum(-(-_cells(line) // max(width, 1)) for line in lines) <= most_lines:
            return lines
        options.pop()


def _flowed(offers: list[list[Span]], width: int) -> list[Line]:
    lines: list[Line] = []
    for spans in offers:
        if lines and _cells(joined := [*lines[-1], Span("    "), *spans]) <= width:
            lines[-1] = joined
        else:
            lines.append(spans)
    return lines


def _cells(line: Line) -> int:
    return sum(cell_len(span.text) for span in line)


def _tone(item: Item, asker: SessionRecord, now: float) -> Tone:
    if item.state == PENDING:
        return "warn" if item.expires_at - now < URGENT_SECONDS else "dim"
    if item.state == ANSWERED and not item.delivered:
        return "warn" if asker.state in (IDLE, ENDED) else "plain"
    return "dim"
