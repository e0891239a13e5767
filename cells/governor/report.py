"""reports.jsonl: a line for each trip and each recovery, ours and Nodecode's."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from cells.governor.state import State
from cells.governor.step import CLEARED, RECOVERED, TRIPPED, Verdict
from cells.home.errors import Refusal
from cells.home.jsontext import dump_json, parse_json
from cells.home.tail import Follower, RawLine, append_line, lines_before, lines_from, opened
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
    identity: str = ""
    members: dict[str, Any] = field(default_factory=dict, compare=False)


def write_line(path: Path, before: State, verdict: Verdict, cleared_by: str, now: float) -> ReportLine:
    """Report that a trip began or ended. No prompt, goal or tool output goes into the line."""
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
    append_line(path, dump_json(members))
    return _line(0, 0, members)


def _hints(verdict: Verdict) -> list[str]:
    """The calls that led to a trip, or the one that ended it."""
    state = verdict.state
    if verdict.change != TRIPPED:
        return [attempt.hint for attempt in state.attempts[-1:]]
    if state.signal == "provider":
        return []
    count = min(max(state.errors, len(state.loop), 3), MOST_HINTS)
    return [attempt.hint for attempt in state.attempts[-count:]]


class Report:
    """Reads only as much of the file as is asked for."""

    def __init__(self, path: Path):
        self.path = path

    def last(self, count: int) -> list[ReportLine]:
        return self.before(None, count)

    def before(self, end: int | None, count: int, sieve: "Sieve | None" = None) -> list[ReportLine]:
        """Up to `count` lines that end by an offset, oldest first."""
        with opened(self.path) as file:
            return _take(lines_before(file, end), count, sieve)[::-1]

    def after(self, start: int, count: int, sieve: "Sieve | None" = None) -> list[ReportLine]:
        with opened(self.path) as file:
            return _take(lines_from(file, start), count, sieve)

    def follower(self, known: list[ReportLine] | None = None) -> Follower:
        """Follows on from the last of the `known` lines, else from the end."""
        known = self.last(1) if known is None else known
        return Follower(self.path, known[-1].end if known else 0, _is_whole)


# Picks lines from raw ones, so that a scan need not parse those that cannot match.
Sieve = Callable[[Iterable[RawLine]], Iterator[ReportLine]]


def read_lines(raw_lines: Iterable[RawLine]) -> Iterator[ReportLine]:
    """Blank lines and a half-written last one are passed over."""
    for start, end, data, ended in raw_lines:
        if data is None:
            yield ReportLine(start, end, SKIPPED, "a line over the limit of 1 MB")
        elif data.strip():
            try:
                members = parse_json(data, "a line that")
                if not isinstance(members, dict) or not isinstance(members.get("event"), str):
                    raise Refusal("a line that names no event")
                yield _line(start, end, members)
            except Refusal as refusal:
                if ended:
                    yield ReportLine(start, end, SKIPPED, one_line(str(refusal), 200))


def _take(raw_lines: Iterable[RawLine], count: int, sieve: Sieve | None) -> list[ReportLine]:
    return list(itertools.islice((sieve or read_lines)(raw_lines), count))


def _is_whole(data: bytes) -> bool:
    return any(read_lines([RawLine(0, 0, data, ended=False)]))


def _line(start: int, end: int, members: dict[str, Any]) -> ReportLine:
    try:
        at = datetime.fromisoformat(members["at"]).timestamp()
    except (KeyError, TypeError, ValueError, OverflowError):
        at = 0
    session = str(members.get("session") or "")[:200]
    identity = f"{members.get('at')} {session} {members.get('agent')} {members.get('escalations')}"[:400]
    return ReportLine(
        start, end, members["event"][:40], _detail(members)[:1000], at, session, identity, members
    )


def _detail(members: dict[str, Any]) -> str:
    hints = members["hints"][:MOST_HINTS] if isinstance(members.get("hints"), list) else []
    runs = ((hint, len(list(run))) for hint, run in itertools.groupby(map(str, hints)))
    tried = ", ".join(hint if times == 1 else f"{hint} ×{times}" for hint, times in runs)
    who = "subagent: " if members.get("agent") else ""
    if members["event"] == CLEARED and members.get("by"):
        return f"{who}by {members['by']}"
    if members["event"] == RECOVERED and tried:
        return f"{who}by {tried}"
    if members.get("reason"):
        return f"{who}{members['reason']}" + (f": {tried}" if tried else "")
    calls, errors, rounds = (members.get(name) or 0 for name in ("tool_calls", "tool_errors", "rounds"))
    return f"{calls} calls, {errors} failed, {rounds} rounds"
