"""Sessions that only the home tells of, such as one in a jail or on another machine."""

import functools
import os
from contextlib import suppress
from pathlib import Path

from cells.home import Home
from cells.home.agents import AgentRecord
from cells.home.disk import stamp
from cells.home.documents import file_name
from cells.home.sessions import ENDED, SessionRecord, Sessions

LISTED_FOR = 86400
MOST_READ = 200
# Finding them means looking at every session's file, so the more there are, the less often it is done.
SHORTEST_PAUSE, FILES_A_SECOND = 3.0, 300


class Unconfirmed:
    """Keep this object: it looks again only after a change, and a pause."""

    def __init__(self, home: Home):
        self._home = home
        self._sessions = Sessions(home)
        self._found: list[SessionRecord] = []
        self._stamp: object = None
        self._looked_at = 0.0
        self._pause = SHORTEST_PAUSE

    def recent(self) -> list[SessionRecord]:
        """Those that were seen within a day, and have not ended."""
        now, current = self._home.clock(), stamp(self._sessions.path)
        if current != self._stamp and abs(now - self._looked_at) >= self._pause:
            self._stamp, self._looked_at = current, now
            self._found = self._look()
        return [record for record in self._found if now - record.last_seen < LISTED_FOR]

    def _look(self) -> list[SessionRecord]:
        in_home = _names_in(self._sessions.path)
        self._pause = max(SHORTEST_PAUSE, len(in_home) / FILES_A_SECOND)
        # A record that moves from the first folder to the second meanwhile is still found in one of them.
        names = in_home - _names_in(self._home.private("agents", "live"))
        names -= _names_in(self._home.private("agents", "ended"))
        if not names:
            return []
        latest = self._sessions.latest(MOST_READ, names)
        return [each for each in latest if each.state != ENDED and f"{file_name(each.id)}.json" in names]


@functools.lru_cache(maxsize=2 * MOST_READ)  # an open console asks twice a second
def words_of(session: SessionRecord) -> AgentRecord:
    """Only words are taken from the home: no process, terminal or transcript."""
    return AgentRecord(
        session.id,
        client=session.client,
        project=session.project,
        branch=session.branch,
        folder=session.folder,
        title=session.title,
        headless=True,
        state=session.state,
        since=session.last_seen,
        prompt=session.prompt,
    )


def _names_in(folder: Path) -> set[str]:
    with suppress(OSError):
        return set(os.listdir(folder))
    return set()
