"""Styled text. A view gives `Span`s, which are never markup, and each face draws them in its own way."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Tone = Literal["plain", "dim", "strong", "accent", "key", "good", "warn", "bad", "off", "lit"]


class Span(NamedTuple):
    """Text in a tone. In a row, `width` makes it a column and `flex` a share of the room that is left."""

    text: str
    tone: Tone = "plain"
    width: int | None = None
    flex: int = 0
    right: bool = False
    target: str = ""  # what a click on it picks: in a pane, an action's id


Line = Sequence[Span]


def plain_text(lines: Sequence[Line]) -> str:
    return "\n".join("".join(span.text for span in line) for line in lines)


def dotted(*facts: str) -> str:
    """The facts that are known, with a dot between them."""
    return " · ".join(fact for fact in facts if fact)


def without_middle(name: str, room: int) -> str:
    """Branches of one project often differ only at the end, so both ends are kept."""
    if len(name) <= room or room < 5:
        return name
    start = (room - 1) // 2
    return f"{name[:start]}…{name[start + 1 - room :]}"
