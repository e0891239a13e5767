"""A row of the board, with what it shows and what can be done to it. Each kind of wait is a subclass."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from cells.home import SessionRecord
from console.views.lines import Line, Span
from console.views.measuring import cells_of

GAP = Span("    ")
DIGITS = 9  # so many options have a key of their own


class Offer(NamedTuple):
    """Something that a key does to this row."""

    run: Callable[[], object]
    label: str = ""  # for the footer; with none, the footer leaves it out
    words: str = ""  # under the detail; with none, it is left out there
    only_reads: bool = False  # so it works in a read-only console too


class Columns(NamedTuple):
    """The widths that every row shares."""

    mark: int
    place: int
    whole: int


# Draws an action's key and some words, struck out while the guard has that key off.
DrawOffer = Callable[[str, str], list[Span]]


class Card:
    """A verb is the last part of an action's id: "write", "option_2"."""

    session = SessionRecord("")

    def row(self, columns: Columns) -> Line:
        raise NotImplementedError

    def detail(self, draw: DrawOffer) -> Sequence[Line]:
        raise NotImplementedError

    def offers(self) -> dict[str, Offer]:
        """By verb, in the order to show them."""
        return {}

    def why_not(self, verb: str) -> str:
        """Why a verb is not among the offers."""
        return "That key does nothing here."

    def choices(self, draw: DrawOffer, width: int, most_lines: int) -> Sequence[Line]:
        return flowed(
            [draw(verb, offer.words) for verb, offer in self.offers().items() if offer.words], width
        )

    def copy_text(self) -> str:
        """What `y` copies, if not the detail."""
        return ""


def flowed(offers: Sequence[list[Span]], width: int) -> list[Line]:
    """The offers side by side, as far as they fit."""
    lines: list[Line] = []
    for spans in offers:
        if lines and cells_of([*lines[-1], GAP, *spans]) <= width:
            lines[-1] = [*lines[-1], GAP, *spans]
        else:
            lines.append(spans)
    return lines
