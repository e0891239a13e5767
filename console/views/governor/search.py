"""Searching the whole report, however long it is."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from cells.governor import ReportLine, read_lines
from cells.home import RawLine, Refusal, SessionIndex

LINES_A_STEP = 256
LINES_A_NOTICE = 80 * LINES_A_STEP
# A line shows these words without holding them.
SUPPLIED_WORDS = "calls failed rounds subagent skipped by"


class Superseded(Refusal):
    """The operator has asked for something else meanwhile."""


@dataclass
class Search:
    """Picks the lines that hold every word, and says how far it has come."""

    words: list[str]
    sessions: SessionIndex
    progress: Callable[[int], None]
    wanted: bool = True

    def matches(self, line: ReportLine) -> bool:
        text = f"{line.event} {line.session} {self.sessions[line.session].label} {line.detail}".casefold()
        return all(word in text for word in self.words)

    def __call__(self, raw_lines: Iterable[RawLine]) -> Iterator[ReportLine]:
        if not self.words:
            return read_lines(raw_lines)
        return filter(self.matches, read_lines(self._likely(raw_lines)))

    def _likely(self, raw_lines: Iterable[RawLine]) -> Iterator[RawLine]:
        """Parsing a line costs ten times what looking at its bytes does."""
        clues = self._clues()
        for count, line in enumerate(raw_lines, 1):
            if count % LINES_A_STEP == 0:
                self._take_a_breath(count)
            data = (line.data or b"").lower()
            if any(clue in data for clue in clues):
                yield line

    def _clues(self) -> list[bytes]:
        """A line that matches holds the longest plain word, or the id of a session whose name does."""
        plain_words = [word for word in self.words if word.isascii() and word.isalnum()]
        word = max(plain_words, key=len, default="")
        if word in SUPPLIED_WORDS:
            return [b""]
        named = [name for name, session in self.sessions.items() if word in session.label.casefold()]
        return [clue.lower().encode() for clue in (word, *named)]

    def _take_a_breath(self, count: int) -> None:
        if not self.wanted:
            raise Superseded
        time.sleep(0)  # lets the screen draw
        if count % LINES_A_NOTICE == 0:
            self.progress(count)
