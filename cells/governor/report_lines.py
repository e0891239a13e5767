"""One line of the report: what we write for a trip and its end, and how any line reads. No I/O."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from cells.governor.state import State
from cells.governor.step import CLEARED, RECOVERED, TRIPPED, Verdict
from cells.home.errors import Refusal
from cells.home.jsontext import parse_json
from cells.home.tail import RawLine
from cells.home.text import one_line

MOST_HINTS = 12
SKIPPED = "skipped"


@dataclass(frozen=True)
class ReportLine:
    """A bad line has the event "skipped", and the cause as its detail."""

    start: int
    end: int
    event: str
    detail: str
    at: float = 0
    session: str = ""
    identity: str = ""  # the same in every process that reads or writes this line
    members: dict[str, Any] = field(default_factory=dict, compare=False)


def members_for(before: State, verdict: Verdict, cleared_by: str, now: float) -> dict[str, Any]:
    """The line that says a trip began or ended. No prompt, goal or tool output goes into it."""
    state = verdict.state
    trip = before
    if verdict.change == TRIPPED:
        trip = state
    members = {
        "at": datetime.fromtimestamp(now, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "event": verdict.change,
        "session": state.session,
        "since": False,
        "tool_calls": state.tool_calls,
        "tool_errors": state.tool_errors,
        "rounds": state.rounds,
        "escalations": state.escalations,
        "recovered_without_help": state.recovered_without_help,
        "signal": trip.signal,
        "reason": trip.reason,
        "hints": _hints(verdict),
    }
    if verdict.change == CLEARED:
        members["by"] = cleared_by
    if state.agent:
        members["agent"] = state.agent
    return members


def read_lines(raw_lines: Iterable[RawLine]) -> Iterator[ReportLine]:
    """Blank lines and a half-written last one are passed over."""
    for start, end, data, ended in raw_lines:
        if data is None:
            yield ReportLine(start, end, SKIPPED, "a line over the limit of 1 MB")
        elif data.strip():
            try:
                yield line_of(_parse(data), start, end)
            except Refusal as refusal:
                if ended:
                    yield ReportLine(start, end, SKIPPED, one_line(str(refusal), 200))


def line_of(members: dict[str, Any], start: int = 0, end: int = 0) -> ReportLine:
    try:
        at = datetime.fromisoformat(members["at"]).timestamp()
    except (KeyError, TypeError, ValueError, OverflowError):
        at = 0
    session = str(members.get("session") or "")[:200]
    identity = f"{members.get('at')} {session} {members.get('agent')} {members.get('escalations')}"
    detail = _detail(members)
    if members.get("agent"):
        detail = f"subagent: {detail}"
    return ReportLine(start, end, members["event"][:40], detail[:1000], at, session, identity[:400], members)


def _parse(data: bytes) -> dict[str, Any]:
    members = parse_json(data, "a line that")
    if not isinstance(members, dict) or not isinstance(members.get("event"), str):
        raise Refusal("a line that names no event")
    return members


def _hints(verdict: Verdict) -> list[str]:
    """The calls that led to a trip, or the one that ended it."""
    state = verdict.state
    count = max(state.errors, len(state.loop), 3)
    if verdict.change != TRIPPED or state.signal == "failure":
        count = 1
    elif state.signal == "provider":
        return []
    attempts = state.attempts
    if state.signal == "repeat":
        attempts = tuple(attempt for attempt in attempts if attempt.fingerprint == attempts[-1].fingerprint)
    return [attempt.hint for attempt in attempts[-min(count, MOST_HINTS) :]]


def _detail(members: dict[str, Any]) -> str:
    tried = _tried(members.get("hints"))
    if members["event"] == CLEARED and members.get("by"):
        return f"by {members['by']}"
    if members["event"] == RECOVERED and tried:
        return f"by {tried}"
    if members.get("reason"):
        return f"{members['reason']}: {tried}".removesuffix(": ")
    # Nodecode's lines have only counts.
    calls, errors, rounds = (members.get(name) or 0 for name in ("tool_calls", "tool_errors", "rounds"))
    return f"{calls} calls, {errors} failed, {rounds} rounds"


def _tried(hints: Any) -> str:
    """The hints in a row, with neighbours that are the same as one: Bash(make) ×3."""
    if not isinstance(hints, list):
        return ""
    parts = []
    for hint, run in itertools.groupby(map(str, hints[:MOST_HINTS])):
        times = len(list(run))
        if times == 1:
            parts.append(hint)
        else:
            parts.append(f"{hint} ×{times}")
    return ", ".join(parts)
