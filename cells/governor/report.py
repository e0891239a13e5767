"""reports.jsonl: a line for each trip and for its end, ours and Nodecode's."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from cells.governor.report_lines import ReportLine, line_of, members_for, read_lines
from cells.governor.state import State
from cells.governor.step import Verdict
from cells.home.jsontext import dump_json
from cells.home.location import Home
from cells.home.tail import Follower, RawLine, append_line, lines_before, lines_from, opened

# Picks lines from raw ones, so that a search need not parse those that cannot match.
Sieve = Callable[[Iterable[RawLine]], Iterator[ReportLine]]


class Report:
    """Reads only as much of the file as is asked for."""

    def __init__(self, path: Path, home: Home):
        self.path = path
        self._home = home

    def add(self, before: State, verdict: Verdict, cleared_by: str) -> ReportLine:
        members = members_for(before, verdict, cleared_by, self._home.clock())
        append_line(self.path, dump_json(members), home=self._home)
        return line_of(members)

    def last(self, count: int) -> list[ReportLine]:
        return self.before(None, count)

    def before(self, end: int | None, count: int, sieve: Sieve = read_lines) -> list[ReportLine]:
        """Up to `count` lines that end by an offset, oldest first."""
        with opened(self.path, home=self._home) as file:
            latest_first = list(itertools.islice(sieve(lines_before(file, end)), count))
        return latest_first[::-1]

    def after(self, start: int, count: int, sieve: Sieve = read_lines) -> list[ReportLine]:
        with opened(self.path, home=self._home) as file:
            return list(itertools.islice(sieve(lines_from(file, start)), count))

    def follower(self, known: list[ReportLine] | None = None) -> Follower:
        """Follows on from the last of the `known` lines, else from the end."""
        if known is None:
            known = self.last(1)
        start = 0
        if known:
            start = known[-1].end
        return Follower(self.path, start, _is_whole, home=self._home)


def _is_whole(data: bytes) -> bool:
    return any(read_lines([RawLine(0, 0, data, ended=False)]))
