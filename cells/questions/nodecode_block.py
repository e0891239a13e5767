"""Storing a Nodecode session's unread answers so that Nodecode hands them over whole and in order. No I/O.

Nodecode takes unread answers from the end of the file backwards, cuts their block at 4,000 characters, and
marks them all as delivered. So we store them last one first, and hold back those that would be cut. A held
answer has a `delivered` that is no real time, which Nodecode passes over. The last answer that fits names
the held ones, so that the agent can fetch them even if none of our processes runs again to release them.
"""

from collections.abc import Sequence
from typing import NamedTuple

from cells.questions.items import HELD, POINTER_MARK, Item

BLOCK_CHARS = 4000
HEADING_CHARS = 220
POINTER_CHARS = 120
ROOM = BLOCK_CHARS - HEADING_CHARS - POINTER_CHARS
QUESTION_CHARS = 400  # Nodecode repeats this much of the question
NAMED_IN_POINTER = 5


class Placing(NamedTuple):
    """An unread answer, and what the file is to say of it."""

    item: Item
    delivered: int
    answer_from: str


def size_in_block(item: Item) -> int:
    framing = f"\n#{item.id} Q: \n   A:  (from {item.answer_from})"
    return len(framing) + min(len(item.question), QUESTION_CHARS + 1) + len(item.answer)


def as_they_are(unread: Sequence[Item]) -> list[Placing]:
    return [Placing(item, 0, item.answer_from) for item in unread]


def for_nodecode(unread: Sequence[Item]) -> list[Placing]:
    """One session's unread answers, in the order in which they are to stand in the file."""
    in_order = sorted(unread, key=lambda item: item.sequence)
    count = _how_many_fit(in_order)
    placings = as_they_are(in_order[:count])
    held = in_order[count:]
    if held:
        last = in_order[count - 1]
        placings[-1] = Placing(last, 0, last.answer_from + _pointer(held))
        placings += [Placing(item, HELD, item.answer_from) for item in held]
    return placings[::-1]


def _how_many_fit(items: Sequence[Item]) -> int:
    """At least one, so that an answer that another program made too long does not bar the way."""
    used = 0
    for count, item in enumerate(items):
        used += size_in_block(item)
        if used > ROOM:
            return max(count, 1)
    return len(items)


def _pointer(held: Sequence[Item]) -> str:
    numbers = ", ".join(f"#{item.id}" for item in held[:NAMED_IN_POINTER])
    if len(held) > NAMED_IN_POINTER:
        numbers += " and more"
    return f"{POINTER_MARK}{numbers}; read each with deferred_questions get"
