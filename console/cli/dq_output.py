"""How `celldeck dq` prints a question and its answer."""

from cells.home import SessionRecord, duration, one_line
from cells.questions import ANSWERED, Item, standing


def item_row(item: Item, asker: SessionRecord, now: float) -> tuple[str, ...]:
    age = f"{duration(now - item.created)} ago"
    words = f"{one_line(item.question, 200)} {_gist(item)}"
    return f"#{item.id}", asker.name, age, standing(item, asker, now), words


def item_members(item: Item) -> dict[str, object]:
    members = item.members()
    if item.is_unconfirmed:
        members["unconfirmed"] = True
    return members


def answer_words(item: Item) -> str:
    if item.is_unconfirmed:
        return f"[unconfirmed] {item.answer}"
    return item.answer


def _gist(item: Item) -> str:
    if item.state == ANSWERED:
        return f"→ {one_line(answer_words(item), 100)}"
    return " ".join(f"[{position}] {option}" for position, option in enumerate(item.options, 1))
