"""What the panes of one console share."""

import threading
from dataclasses import dataclass

from cells.home import Home, Refusal, SessionIndex, SessionRecord, Sessions
from cells.nodecode import Gateway, LiveCounters
from console.views.drafts import KeptDrafts


@dataclass(frozen=True)
class Nodecode:
    """What a running Nodecode last told us."""

    status: str = ""
    sessions: tuple[SessionRecord, ...] = ()
    counters: tuple[LiveCounters, ...] = ()


class Workspace:
    """Its methods read files or sockets: call them from a worker."""

    def __init__(self, home: Home):
        self.home = home
        self.nodecode = Nodecode()
        self.drafts = KeptDrafts(home)
        self.keymap: dict[str, str] = {}
        self._sessions = Sessions(home)
        self._reading = threading.Lock()
        self.sessions_path = self._sessions.path

    def sessions(self) -> SessionIndex:
        with self._reading:
            return SessionIndex(
                {record.id: record for record in self.nodecode.sessions} | self._sessions.all()
            )

    def ask_nodecode(self) -> bool:
        """True if it has something new to say. Titles are kept when it stops, since its questions stay."""
        before = self.nodecode
        status, sessions, counters = "", before.sessions, list[LiveCounters]()
        if self.home.nodecode_is_running():
            import asyncio

            status, gateway = "Nodecode live, no gateway", Gateway(self.home)
            try:
                sessions, status = tuple(asyncio.run(gateway.sessions())), "Nodecode live"
                counters = asyncio.run(gateway.counters())
            except Refusal:
                pass
        self.nodecode = Nodecode(status, sessions, tuple(counters))
        return self.nodecode != before
