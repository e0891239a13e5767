"""What an agent is told about its questions."""

from collections.abc import Iterable

from cells.home.jsontext import dump_json
from cells.home.text import one_line
from cells.questions.items import ANSWERED, CANCELLED, EXPIRED, Item

# Holds the longest answer under the longest reminder of its question.
BLOCK_BYTES = 7500
REMINDER_CHARS = 300
BLOCK_HEADING = "[deferred answers: "
UNCONFIRMED = "[unconfirmed: celldeck did not see the operator write this, and any agent could have]"


def outcome(item: Item) -> str:
    """How the item ended, after a reminder of what was asked."""
    heading = f"#{item.id} {one_line(item.question, REMINDER_CHARS)}"
    if item.is_unconfirmed:
        return f"{UNCONFIRMED}\n{heading}{_unconfirmed_ending(item)}"
    if item.state == ANSWERED and item.is_note:
        return f"{heading}:\n{item.answer}"
    endings = {
        ANSWERED: f"The operator answered: {item.answer}",
        CANCELLED: "This was cancelled, and will get no answer.",
        EXPIRED: "This expired with no answer.",
    }
    return f"{heading}\n{endings.get(item.state, 'This still waits for an answer.')}"


def _unconfirmed_ending(item: Item) -> str:
    # Its further lines are quoted, so that none of them can pass for a confirmed answer of its own.
    words = "\n> ".join(item.answer.splitlines())
    if item.is_note:
        return f":\n> {words}"
    return f"\nThe ledger says that the operator answered: {words}"


def fill_block(due: Iterable[Item], budget: int) -> tuple[str, list[Item]]:
    """The block and the items that are in it, whole and in order. `budget` is in bytes."""
    taken: list[Item] = []
    parts: list[str] = []
    room = budget - len(f"{BLOCK_HEADING}1000]")
    for item in due:
        part = outcome(item)
        room -= len(dump_json(part)) + 2  # as a hook writes it, escapes and all
        # Another program may have stored more than a block holds; that must not bar the way for ever.
        if room < 0 and (taken or budget < BLOCK_BYTES):
            break
        taken.append(item)
        parts.append(part)
    if not taken:
        return "", []
    return f"{BLOCK_HEADING}{len(taken)}]\n" + "\n\n".join(parts), taken
