"""Counting an event once, though it may arrive twice, and several events as one. No I/O."""

import copy
from typing import NamedTuple

from cells.governor.attempts import Reading, reading_of
from cells.governor.events import Event, Prompt, ToolResult
from cells.governor.settings import Limits
from cells.governor.state import State
from cells.governor.step import Verdict, step
from cells.home.text import cache_key

KEYS_KEPT = 128


class Arrival(NamedTuple):
    """An event, made ready before the session's lock is taken, so that the lock is held only briefly."""

    event: Event
    mark: str  # a digest of its key, or "" when it has none
    reading: Reading | None


def arrival_of(key: str, event: Event) -> Arrival:
    mark = key and cache_key(key.encode(errors="replace"))[:10]
    if isinstance(event, ToolResult):
        return Arrival(event, mark, reading_of(event))
    return Arrival(event, mark, None)


def step_once(state: State, arrival: Arrival, limits: Limits, can_speak: bool) -> Verdict:
    """Take a step, unless the event's key shows that it has been taken."""
    event, mark, reading = arrival
    if mark in state.seen:
        verdict = _repeated(state, mark, event)
    else:
        verdict = step(state, event, limits, reading)
        if mark:
            verdict.state.seen = (*state.seen, mark)[-KEYS_KEPT:]
    if verdict.packet_due and isinstance(event, ToolResult):
        verdict.state.told = can_speak
        verdict.state.told_with = mark
    return verdict


def _repeated(state: State, mark: str, event: Event) -> Verdict:
    """The first copy of an event may have died before it replied, so the second has the packet too."""
    is_due = state.tripped and (not state.told or state.told_with == mark)
    return Verdict(copy.copy(state), packet_due=is_due and not isinstance(event, Prompt))


def overall(verdicts: list[Verdict]) -> Verdict:
    """The verdict on several events: a packet is due only if the session is still tripped after the last."""
    last = verdicts[-1]
    changes = ["", *(verdict.change for verdict in verdicts if verdict.change)]
    is_due = last.state.tripped and any(verdict.packet_due for verdict in verdicts)
    return Verdict(last.state, changes[-1], is_due, last.reminder)
