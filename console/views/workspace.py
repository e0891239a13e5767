"""What the panes of one console share."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cells.home import Home, Refusal, SessionIndex, SessionRecord, Sessions
from cells.nodecode import Gateway, LiveCounters
from console.views.drafts import KeptDrafts

if TYPE_CHECKING:
    from cells.agent import Agents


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
        self._sessions_lock = threading.Lock()
        self._agents: Agents | None = None
        self._agents_lock = threading.RLock()
        self.sessions_path = self._sessions.path

    @contextmanager
    def agents(self) -> Iterator["Agents"]:
        """The `Agents` to look through, which remembers what it has read. One thread has it at a time.

        A verb makes its own, because one that types into a terminal would hold up every pane.
        """
        from cells.agent import Agents

        with self._agents_lock:
            if self._agents is None:
                self._agents = Agents(self.home)
            yield self._agents

    def sessions(self, ids: Iterable[str] | None = None) -> SessionIndex:
        """The records of these sessions, and of Nodecode's. With no `ids` it reads all, which can be slow."""
        index = SessionIndex({record.id: record for record in self.nodecode.sessions})
        with self._sessions_lock:
            if ids is None:
                stored = self._sessions.all()
            else:
                stored = self._sessions.of(ids)
        index.update(
            (name, record) for name, record in stored.items() if record.last_seen or name not in index
        )
        return index

    def ask_nodecode(self) -> bool:
        """True if it has something new to say. Titles are kept when it stops, since its questions stay."""
        before = self.nodecode
        if self.home.nodecode_is_running():
            self.nodecode = self._ask_gateway()
        else:
            self.nodecode = Nodecode(sessions=before.sessions)
        return self.nodecode != before

    def _ask_gateway(self) -> Nodecode:
        import asyncio

        gateway = Gateway(self.home)
        known = Nodecode("Nodecode live, no gateway", self.nodecode.sessions)
        with suppress(Refusal):
            known = Nodecode("Nodecode live", tuple(asyncio.run(gateway.sessions())))
            known = Nodecode(known.status, known.sessions, tuple(asyncio.run(gateway.counters())))
        return known
