"""The end of the report, kept up to date, and how its lines show."""

import time
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from cells.governor import RECOVERED, SKIPPED, TRIPPED, Report, ReportLine, read_lines
from cells.home import MEGABYTE, Follower, SessionIndex, stamp
from console.views.lines import Line, Span, Tone

TAIL_LINES = 500
MOST_BYTES_BEHIND = 4 * MEGABYTE
# Of a burst, only the latest trips are worth a bell; and one from long ago is history, however it arrived.
MOST_ALERTS = 5
NEWS_SECONDS = 3600
BARS = "▁▂▃▄▅▆▇█"
EVENT_TONES: dict[str, Tone] = {TRIPPED: "bad", RECOVERED: "good", SKIPPED: "warn"}
DETAIL_TONES: dict[str, Tone] = {TRIPPED: "plain"}


class Tail(NamedTuple):
    lines: tuple[ReportLine, ...] = ()
    fresh: tuple[ReportLine, ...] = ()  # those that are new since the last look
    restarted: bool = False  # the lines do not follow on from the last look's


class TailReader:
    def __init__(self, report: Report):
        self._report = report
        self._follower: Follower | None = None

    def read(self, known: Tail) -> Tail:
        """The latest lines. Only new ones are read, unless the file began again or has run far ahead."""
        if self._follower is None:
            return Tail(self._start_over(), restarted=True)
        fresh: tuple[ReportLine, ...] = ()
        size = (stamp(self._report.path) or (0, 0))[1]
        if abs(size - self._follower.offset) < MOST_BYTES_BEHIND:
            restarts = self._follower.restarts
            fresh = tuple(read_lines(deque(self._follower.read(), TAIL_LINES)))
            if restarts == self._follower.restarts:
                return Tail((known.lines + fresh)[-TAIL_LINES:], fresh)
        lines = self._start_over()
        return Tail(lines, fresh or lines, restarted=True)

    def _start_over(self) -> tuple[ReportLine, ...]:
        lines = self._report.last(TAIL_LINES)
        self._follower = self._report.follower(lines)
        return *lines, *read_lines(self._follower.read())


class News:
    """Gives each new trip once. What was in the report at the first look is not news."""

    def __init__(self) -> None:
        self._known: deque[str] | None = None

    def trips_in(self, tail: Tail, now: float) -> list[ReportLine]:
        if self._known is None:
            self._known = deque((line.identity for line in tail.lines), TAIL_LINES)
        trips = [line for line in tail.fresh if line.event == TRIPPED and line.identity not in self._known]
        self._known.extend(line.identity for line in trips)
        return [line for line in trips[-MOST_ALERTS:] if now - line.at < NEWS_SECONDS]


def report_row(line: ReportLine, sessions: SessionIndex, now: float) -> Line:
    when = who = ""
    if line.at and clock_time(line.at, "%F") == clock_time(now, "%F"):
        when = clock_time(line.at, "%H:%M")
    elif line.at:
        when = clock_time(line.at, "%b %d")
    if line.session:
        who = sessions[line.session].name
    return [
        Span(f" {when}", "dim", 8),
        Span(line.event, EVENT_TONES.get(line.event, "plain"), 10),
        Span(who, "accent", 12),
        Span(f" {line.detail}", DETAIL_TONES.get(line.event, "dim"), flex=1),
        Span(" "),
    ]


def sparkline(lines: Iterable[ReportLine], now: float, hours: int = 12) -> str:
    """Trips an hour, the present one last; empty when there were none."""
    counts = [0] * hours
    for line in lines:
        hours_ago = max(int(now - line.at) // 3600, 0)
        if line.event == TRIPPED and hours_ago < hours:
            counts[-1 - hours_ago] += 1
    if not any(counts):
        return ""
    full_height = max(*counts, 3)
    # Rounded up, so that one trip always shows.
    return "".join(BARS[(count * 7 + full_height - 1) // full_height] for count in counts)


def clock_time(at: float, pattern: str) -> str:
    if at <= 0:
        return "?"
    return time.strftime(pattern, time.localtime(at))
