"""How a deferred question or a note looks, as a row and in the detail."""

from rich.cells import cell_len

from cells.agent import place_of
from cells.home import ENDED, IDLE, SessionRecord, duration, one_line
from cells.questions import ANSWERED, PENDING, Item, standing
from console.views.lines import Line, Span, Tone, dotted
from console.views.questions.card import Columns

URGENT_SECONDS = 15 * 60
UNCONFIRMED = "Unconfirmed: no process of yours wrote this, and its agent is told so."


def item_row(item: Item, asker: SessionRecord, now: float, columns: Columns) -> Line:
    place, question = place_of(asker.name, asker.branch), one_line(item.question, 200)
    status = Span(f" {standing(item, asker, now)}", _tone(item, asker, now))
    if item.state == PENDING:
        return [
            Span(f"#{item.id}", "key", columns.mark),
            Span(place, "accent", columns.place),
            Span("  "),
            Span(question, "strong", flex=1),
            status,
        ]
    start = [Span(f"#{item.id}", "dim", columns.mark), Span(place, "dim", columns.place), Span("  ")]
    if item.state != ANSWERED:
        return [*start, Span(question, "dim", flex=1), status]
    if item.is_unconfirmed and not item.delivered:
        status = Span(" unconfirmed", "warn")
    if item.is_note:
        return [*start, Span(f"✎ {one_line(item.answer, 200)}", "dim", flex=1), status]
    answer = f" ✓ {one_line(item.answer, 60)}"
    return [
        *start,
        Span(question, "dim", flex=1),
        Span(answer, "good", min(cell_len(answer), columns.whole // 5)),
        Span(" ·", "dim"),
        status,
    ]


def item_detail(item: Item, asker: SessionRecord, follow_ups: list[Item], now: float) -> list[Line]:
    age = f"{duration(now - item.created)} ago"
    lines: list[Line] = [
        [Span(item.question, "strong")],
        [Span(dotted(asker.label, asker.client, asker.branch, asker.activity(now), age), "dim")],
    ]
    if item.state == ANSWERED:
        lines.append([Span("\n✓ ", "good"), Span(item.answer)])
    if item.is_unconfirmed:
        lines.append([Span(UNCONFIRMED, "warn")])
    if item.state != PENDING:
        lines.append([Span(standing(item, asker, now), _tone(item, asker, now))])
    for note in follow_ups:
        if note.session == item.session:
            lines.append([Span(f"#{note.id} corrects it: {note.answer}", "dim")])
        else:
            lines.append([Span(f"Forwarded as #{note.id}", "dim")])
    return lines


def _tone(item: Item, asker: SessionRecord, now: float) -> Tone:
    is_unread = item.state == ANSWERED and not item.delivered
    if item.state == PENDING and item.expires_at - now < URGENT_SECONDS:
        return "warn"
    if is_unread and asker.state in (IDLE, ENDED):
        return "warn"
    if is_unread:
        return "plain"
    return "dim"
