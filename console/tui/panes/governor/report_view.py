"""A window on the report. It holds one screenful, and a worker fetches another for each scroll."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from textual import events
from textual.strip import Strip

from cells.governor.report import SKIPPED, Report, ReportLine, read_lines
from cells.governor.step import RECOVERED, TRIPPED
from cells.home import RawLine, Refusal, SessionIndex
from console.tui.widgets.lines import LinesView
from console.tui.work import in_worker
from console.views.governor.sessions import clock_time
from console.views.lines import Line, Span, Tone

TONES: dict[str, Tone] = {TRIPPED: "bad", RECOVERED: "good", SKIPPED: "warn"}
EMPTY = "No trips yet. When an agent is stuck, or recovers, a line appears here."
MOST_ROWS = 200


class Superseded(Refusal):
    """The operator has asked for something else meanwhile."""


@dataclass
class Scan:
    """Picks the lines that hold every word, and says how far it has come."""

    words: list[str]
    sessions: SessionIndex
    progress: Callable[[int], None]
    wanted: bool = True

    def matches(self, line: ReportLine) -> bool:
        text = f"{line.event} {line.session} {self.sessions[line.session].label} {line.detail}".casefold()
        return all(word in text for word in self.words)

    def __call__(self, raw_lines: Iterable[RawLine]) -> Iterator[ReportLine]:
        return filter(self.matches, read_lines(self._likely(raw_lines)))

    def _likely(self, raw_lines: Iterable[RawLine]) -> Iterator[RawLine]:
        # Parsing a line costs ten times what looking at its bytes does.
        word = max((word for word in self.words if word.isascii() and word.isalnum()), key=len, default="")
        named = [
            name.lower().encode() for name, known in self.sessions.items() if word in known.label.casefold()
        ]
        clues = [b""] if word in "calls failed rounds subagent skipped" else [word.encode(), *named]
        for count, line in enumerate(raw_lines, 1):
            if not count % 256:
                if not self.wanted:
                    raise Superseded
                time.sleep(0)  # lets the screen draw
                if not count % (256 * 80):
                    self.progress(count)
            data = (line.data or b"").lower()
            if any(clue in data for clue in clues):
                yield line


class ReportView(LinesView):
    def __init__(self, report: Report, clock: Callable[[], float], status: Callable[[str], None]):
        super().__init__(classes="detail")
        self.following = True
        self.lines: Sequence[ReportLine] = ()
        self._report, self._clock, self._status = report, clock, status
        self._tail: Sequence[ReportLine] = ()
        self._scan = Scan([], SessionIndex(), self._scanned)
        self._fetching = False
        self._pending = 0

    def show(
        self,
        tail: Sequence[ReportLine],
        fresh: Sequence[ReportLine],
        sessions: SessionIndex,
        words: list[str],
    ) -> None:
        self._tail, self._scan.sessions = tail, sessions
        if words != self._scan.words:
            self._scan.wanted = False
            self._scan = Scan(words, sessions, self._scanned)
            self.follow()
        elif self.following:
            self._put([*self.lines, *filter(self._scan.matches, fresh)][-MOST_ROWS:] if words else tail)

    def follow(self) -> None:
        self.following, self._pending = True, 0
        scan, height = self._scan, max(self.size.height, 1)
        self._put([line for line in self._tail if scan.matches(line)] if scan.words else self._tail)
        if scan.words and len(self.lines) < height and self._tail:
            start = self._tail[0].start
            self._fetch(
                lambda: self._report.before(start, height, scan),
                lambda older: self._put([*older, *self.lines]),
            )

    def pause(self) -> None:
        self.lines, self.following = self.in_sight, False
        self._status("paused · f follows")

    def to_start(self) -> None:
        self.pause()
        scan, height = self._scan, self.size.height
        self._fetch(lambda: self._report.after(0, height, scan if scan.words else None), self._put)

    def move(self, rows: int) -> None:
        if not self.lines or (self.following and rows > 0):
            return
        self.pause()
        self._pending += rows
        if self._fetching or not self._pending:
            return
        rows, self._pending = self._pending, 0
        shown, height, scan = list(self.lines), self.size.height, self._scan if self._scan.words else None

        def forward(later: list[ReportLine]) -> None:
            self._put([*shown, *later][-height:])
            if len(later) < rows:
                self.follow()

        if rows > 0:
            self._fetch(lambda: self._report.after(shown[-1].end, rows, scan), forward)
        else:
            self._fetch(
                lambda: self._report.before(shown[0].start, -rows, scan),
                lambda older: self._put([*older, *shown][:height]),
            )

    @property
    def in_sight(self) -> Sequence[ReportLine]:
        height = max(self.size.height, 1)
        return self.lines[-height:] if self.following else self.lines[:height]

    def render_line(self, y: int) -> Strip:
        lines = self.in_sight
        if y < len(lines):
            return self.row(self._spans(lines[y]), self.size.width)
        hint = "" if y or self._fetching else "No line matches the filter." if self._scan.words else EMPTY
        return self.row([Span(f" {hint}", "dim", flex=1)], self.size.width)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.move(-3)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.move(3)

    def on_unmount(self) -> None:
        self._scan.wanted = False

    def _fetch(self, read: Callable[[], list[ReportLine]], use: Callable[[list[ReportLine]], None]) -> None:
        scan, following = self._scan, self.following

        def fetched(lines: list[ReportLine] | Refusal) -> None:
            self._fetching = False
            if scan is not self._scan or following != self.following:
                return None
            if isinstance(lines, Refusal):
                return self._status(str(lines))
            use(lines)
            if self._pending:
                self.move(0)

        self._fetching = True
        in_worker(self, read, fetched, fetched)

    def _put(self, lines: Sequence[ReportLine]) -> None:
        self.lines = lines
        self._status("" if self.following else "paused · f follows")
        self.refresh()

    def _scanned(self, count: int) -> None:
        self.call_later(self._status, f"searching: {count:,} lines")

    def _spans(self, line: ReportLine) -> Line:
        today = clock_time(line.at, "%F") == clock_time(self._clock(), "%F")
        return [
            Span(f" {clock_time(line.at, '%H:%M' if today else '%b %d') if line.at else ''}", "dim", 8),
            Span(line.event, TONES.get(line.event, "plain"), 10),
            Span(self._scan.sessions[line.session].name if line.session else "", "accent", 12),
            Span(f" {line.detail}", "plain" if line.event == TRIPPED else "dim", flex=1),
            Span(" "),
        ]
