"""Reading an answer as a watch's items, or as a sample while the watch is being defined. No I/O."""

import itertools
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from cells.fleet.answers import Answer, Items, Unreadable
from cells.fleet.items import find_items
from cells.fleet.lines import find_lines
from cells.fleet.report import item_line
from cells.fleet.suggest import suggestions
from cells.fleet.watches import Watch
from cells.home.errors import ServiceError
from cells.home.text import clip

if TYPE_CHECKING:
    from cells.fleet.server import Server

SAMPLE_LINES = 8
SAMPLE_CHARS = 4000


class Reading(NamedTuple):
    """One way to read an answer, and what it finds."""

    watch: Watch
    total: int
    lines: tuple[str, ...]  # the first items, as a report would show them


class Sample(NamedTuple):
    text: str  # the opening of the answer
    readings: list[Reading]  # the best first; none if the answer is an error


def read_items(watch: Watch, answer: Answer, server: "Server") -> Items:
    try:
        return _items(watch, answer)
    except Unreadable as unreadable:
        failure = server.failure(unreadable)
    for reading in _readings(watch, answer):
        if not reading.watch.lines:
            raise ServiceError(f"{failure} (try the id field {server.shown(reading.watch.id_field)!r})")
    raise failure


def sample_of(draft: Watch, answer: Answer, server: "Server") -> Sample:
    return Sample(clip(server.without_secrets(answer.text()), SAMPLE_CHARS), _readings(draft, answer))


def _readings(draft: Watch, answer: Answer) -> list[Reading]:
    """By each suggested id field, or else by the draft's own; and last by lines."""
    by_id = replace(draft, lines=False)
    ways = []
    for id_field, show_field in suggestions(answer):
        ways.append(replace(by_id, id_field=id_field, show_fields=(show_field or "title",)))
    readings = []
    for watch in [*(ways or [by_id]), replace(draft, lines=True)]:
        with suppress(Unreadable):
            items = _items(watch, answer)
            first = itertools.islice(items.items(), SAMPLE_LINES)
            lines = tuple(item_line(identifier, item, watch.show_fields) for identifier, item in first)
            readings.append(Reading(watch, len(items), lines))
    return readings


def _items(watch: Watch, answer: Answer) -> Items:
    if watch.lines:
        return find_lines(answer)
    return find_items(answer, watch.id_field)
