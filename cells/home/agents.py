"""What the operator can trust about each agent: its process, terminal and transcript, and what it is doing.

These records are in the private folder. Those of ended agents move to a folder of their own, so that the
live ones cost the same to read however many have come and gone.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from cells.home.documents import Document, Folder, Members, file_name
from cells.home.errors import Refusal, storage_errors
from cells.home.folders import make_folder
from cells.home.location import Home, private_root
from cells.home.locks import PRIVATE, locked
from cells.home.processes import Process, exists
from cells.home.records import revive
from cells.home.sessions import ENDED, KEPT_FOR, Sessions, is_time_to_prune, shard

T = TypeVar("T")

FINISHED, FAILED = "finished", "failed"


@dataclass(frozen=True)
class AgentRecord:
    id: str  # its session's
    client: str = ""
    project: str = ""
    branch: str = ""
    folder: str = ""
    title: str = ""

    pid: int = 0
    started: float = 0.0  # of that process
    is_client: bool = False  # that process is the client itself, and not just whatever ran the hook
    headless: bool = False  # nobody is at its terminal, so it is never held or woken
    pane: str = ""
    tmux_socket: str = ""
    transcript: str = ""
    notes: tuple[str, ...] = ()  # names of the notes files that its client loads itself
    notes_folder: str = ""  # where its client keeps notes of its own
    facts: dict[str, str] = field(default_factory=dict)  # what only its client's package understands

    state: str = ""
    since: float = 0.0  # when it came into that state
    outcome: str = ""  # FINISHED or FAILED, until the next turn starts or the operator dismisses it
    prompt: str = ""  # the last that a person typed
    message: str = ""  # the last that it said, or the error that ended its turn
    model: str = ""
    context_size: int = 0
    todos: dict[str, tuple[str, str]] = field(default_factory=dict)  # by id: the status and the words
    subagents: dict[str, tuple[str, float]] = field(default_factory=dict)  # by id: its kind and its start

    stop_asked: bool = False  # the operator wants this turn to end
    woken: float = 0.0  # when we last tried to wake it
    woken_for: str = ""  # the answer for which that last worked

    @property
    def process(self) -> Process:
        return Process(self.pid, self.started)


class AgentRecords:
    """Keep this object to read only the changed files next time."""

    def __init__(self, home: Home):
        self._home = home
        self.path = home.private("agents", "live")
        self._live = Folder(self.path, ".json", self._load)
        self._ended = Folder(home.private("agents", "ended"), ".json", self._load)

    def live(self) -> list[AgentRecord]:
        """Those that have not been seen to end. One that was killed is among them until `end` is called."""
        return _readable(self._live)

    def live_in_any_home(self) -> list[AgentRecord]:
        folders = [Folder(path, ".json", self._load) for path in private_root().glob("*/agents/live")]
        return [record for folder in folders for record in _readable(folder)]

    def ended(self) -> list[AgentRecord]:
        return _readable(self._ended)

    def count_ended(self) -> int:
        """Without reading any."""
        with suppress(OSError):
            return len(os.listdir(self._ended.path))
        return 0

    def all(self) -> list[AgentRecord]:
        return self.live() + self.ended()

    def get(self, session: str) -> AgentRecord:
        """An unknown session, or one whose record cannot be read, has a bare record."""
        for folder in (self._live, self._ended):
            with suppress(Refusal):
                record = self._load(self._file(folder, session))
                if record.id == session:
                    return record
        return AgentRecord(session)

    def record(self, session: str, **facts: Any) -> None:
        """Set members of the session's record."""
        self.edit(session, lambda members: members.update(facts))

    def edit(self, session: str, change: Callable[[Members], T]) -> T:
        """Let `change` alter the record's members in place.

        A session has one file at any time: among the ended if its state says so, else among the live.
        """
        live, ended = self._file(self._live, session), self._file(self._ended, session)

        def apply(members: Members) -> tuple[T, bool]:
            members["id"] = session
            return change(members), members.get("state") == ENDED

        is_readable = self.get(session).state != ""  # found out first, so that the lock is held for less
        with locked(self._home, _lock(live)), storage_errors("write", live):
            source = live
            if not live.exists() and ended.exists():
                source = ended
            if not is_readable and self.get(session).state == "":
                source.unlink(missing_ok=True)  # if it is damaged, the next events tell all of it again
            result, has_ended = Document(self._home, source, _lock(live), durable=False).edit(apply)
            target = ended if has_ended else live
            if source != target:
                make_folder(target.parent)
                source.replace(target)
        return result

    def end(self, session: str) -> None:
        now = self._home.clock()
        self.record(session, state=ENDED, since=now, outcome="", subagents={}, stop_asked=False)

    def lock_of(self, session: str) -> str:
        """The lock under which the session's record changes."""
        return _lock(self._file(self._live, session))

    def tidy(self) -> None:
        """End the records of agents that were killed, and delete those of a month ago."""
        for record in self.live():
            if record.pid and not exists(record.pid):
                self.end(record.id)
                Sessions(self._home).record(record.id, state=ENDED)
        if is_time_to_prune(self._home, self._ended.path):
            horizon = self._home.clock() - KEPT_FOR
            for folder in (self.path, self._ended.path, self._home.private("timelines")):
                Folder(folder, "", str).prune(horizon)

    def _file(self, folder: Folder[AgentRecord], session: str) -> Path:
        return folder.path / f"{file_name(session)}.json"

    def _load(self, path: Path) -> AgentRecord:
        return revive(AgentRecord, Document(self._home, path, _lock(path)).load(), path)


def _readable(folder: Folder[AgentRecord]) -> list[AgentRecord]:
    return [record for record in folder.read().values() if isinstance(record, AgentRecord)]


def _lock(path: Path) -> str:
    return f"{PRIVATE}agents-{shard(path.name)}"
