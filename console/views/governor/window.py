"""A window on the report. It holds one screenful, and a worker fetches another for each scroll."""

from collections.abc import Callable, Sequence
from typing import Protocol

from cells.governor import Report, ReportLine
from cells.home import Refusal, SessionIndex
from console.views.governor.report import Tail, report_row
from console.views.governor.search import Search
from console.views.lines import Line, Span

EMPTY = "No trips yet. When an agent is stuck, and when that ends, a line appears here."
PAUSED = "paused · f follows"
MOST_LINES = 200

Lines = Sequence[ReportLine]


class Frame(Protocol):
    """What draws the window."""

    @property
    def lines_high(self) -> int: ...

    def fetch(self, read: Callable[[], Lines], done: Callable[[Lines | Refusal], None]) -> None:
        """Run `read` off the UI thread."""

    def show_status(self, text: str) -> None:
        """Any thread may call this."""

    def redraw(self) -> None: ...


class ReportWindow:
    """While it follows, it shows the end of `_lines`. While it is paused, it shows their start."""

    def __init__(self, report: Report, frame: Frame):
        self.following = True
        self._report = report
        self._frame = frame
        self._lines: Lines = ()
        self._tail: Lines = ()
        self._search = Search([], SessionIndex(), self._searched)
        self._fetching = False
        self._pending = 0  # lines to scroll by, once the running fetch is done

    def show(self, tail: Tail, sessions: SessionIndex, words: list[str]) -> None:
        self._tail = tail.lines
        self._search.sessions = sessions
        if words != self._search.words:
            self.stop_searching()
            self._search = Search(words, sessions, self._searched)
            self.follow()
        elif tail.restarted:
            self.follow()
        elif self.following and words:
            self._put([*self._lines, *filter(self._search.matches, tail.fresh)][-MOST_LINES:])
        elif self.following:
            self._put(tail.lines)

    def row(self, number: int, now: float) -> Line:
        lines = self._in_sight()
        if number < len(lines):
            return report_row(lines[number], self._search.sessions, now)
        if number or self._fetching:
            return [Span("", flex=1)]
        if self._search.words:
            return [Span(" No line matches the filter.", "dim", flex=1)]
        return [Span(f" {EMPTY}", "dim", flex=1)]

    def follow(self) -> None:
        self.following = True
        self._pending = 0
        search, height = self._search, self._frame.lines_high
        if not search.words:
            self._put(self._tail)
            return
        self._put([line for line in self._tail if search.matches(line)])
        if self._tail and len(self._lines) < height:
            start = self._tail[0].start
            self._fetch(
                lambda: self._report.before(start, height, search),
                lambda older: self._put([*older, *self._lines]),
            )

    def pause(self) -> None:
        self._lines = self._in_sight()
        self.following = False
        self._frame.show_status(PAUSED)

    def to_start(self) -> None:
        self.pause()
        search, height = self._search, self._frame.lines_high
        self._fetch(lambda: self._report.after(0, height, search), self._put)

    def move(self, count: int) -> None:
        """Scroll to later lines or, with a negative count, to earlier ones."""
        if not self._lines or (self.following and count > 0):
            return
        self.pause()
        self._pending += count
        if self._fetching:
            return
        count, self._pending = self._pending, 0
        if count > 0:
            self._fetch_later(count)
        elif count < 0:
            self._fetch_earlier(-count)

    def stop_searching(self) -> None:
        self._search.wanted = False

    def _in_sight(self) -> Lines:
        if self.following:
            return self._lines[-self._frame.lines_high :]
        return self._lines[: self._frame.lines_high]

    def _fetch_later(self, count: int) -> None:
        shown, search = self._lines, self._search

        def append(later: Lines) -> None:
            self._put([*shown, *later][-self._frame.lines_high :])
            if len(later) < count:
                self.follow()

        self._fetch(lambda: self._report.after(shown[-1].end, count, search), append)

    def _fetch_earlier(self, count: int) -> None:
        shown, search = self._lines, self._search
        self._fetch(
            lambda: self._report.before(shown[0].start, count, search),
            lambda older: self._put([*older, *shown][: self._frame.lines_high]),
        )

    def _fetch(self, read: Callable[[], Lines], use: Callable[[Lines], None]) -> None:
        search, was_following = self._search, self.following

        def fetched(lines: Lines | Refusal) -> None:
            self._fetching = False
            if search is not self._search or was_following != self.following:
                return  # the operator has moved on
            if isinstance(lines, Refusal):
                self._frame.show_status(str(lines))
                return
            use(lines)
            if self._pending:
                self.move(0)

        self._fetching = True
        self._frame.fetch(read, fetched)

    def _put(self, lines: Lines) -> None:
        self._lines = lines
        if self.following:
            self._frame.show_status("")
        else:
            self._frame.show_status(PAUSED)
        self._frame.redraw()

    def _searched(self, count: int) -> None:
        self._frame.show_status(f"searching: {count:,} lines")
