"""Where the states are kept: a small file for each session and subagent, and a lock for each session."""

import os
import re
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from cells.governor.state import State, read_state
from cells.home.documents import Document, Folder, file_name
from cells.home.errors import Refusal
from cells.home.location import Home
from cells.home.locks import locked
from cells.home.slots import slot_of


class StateStore:
    def __init__(self, home: Home):
        self.path = home.own("governor")
        self._home = home
        self._folder = Folder(self.path, ".json", self._read, home=home)

    def locked(self, session: str) -> AbstractContextManager[None]:
        """A session and its subagents share one lock. No other session waits for it."""
        return locked(self._home, _lock_name(session))

    def document(self, session: str, agent: str) -> Document:
        name = session
        if agent:
            name = f"{session}/{agent}"
        return self._document(self.path / f"{file_name(name)}.json", _lock_name(session))

    def get(self, session: str, agent: str) -> State:
        document = self.document(session, agent)
        return read_state({**document.load(), "session": session, "agent": agent}, document.path)

    def all(self) -> list[State | Refusal]:
        """Each state, or why its file could not be read. Only changed files are parsed again."""
        return list(self._folder.read().values())

    def tripped(self) -> list[State]:
        found = Folder(self.path, ".json", self._read_if_tripped, home=self._home).read().values()
        return [state for state in found if isinstance(state, State)]

    def subagents(self, session: str) -> list[State]:
        # A subagent's file is named by the start of "SESSION/AGENT", then a dot and a digest.
        prefix = re.split(r"[^A-Za-z0-9_-]", session)[0][:60]
        names = [name for name in _names_in(self.path) if name.startswith(prefix) and name.count(".") == 2]
        states = self._read_each(names)
        return [state for state in states if state.session == session and state.agent]

    def written_before(self, time: float) -> list[State]:
        names = [name for name in _names_in(self.path) if _is_older(f"{self.path}/{name}", time)]
        return self._read_each(names)

    def prune(self, before: float) -> None:
        """Delete the files that were last written before a time, and the locks that they leave unused."""
        self._folder.prune(before)
        locks = self._home.own("locks", "governor")
        kept = set(_names_in(self.path))
        for name in _names_in(locks):
            if f"{name.removesuffix('.lock')}.json" not in kept and _is_older(f"{locks}/{name}", before):
                self._remove(locks / name)

    def remove_unreadable(self) -> None:
        for name, found in self._folder.read().items():
            if isinstance(found, Refusal):
                self._remove(self.path / f"{name}.json")

    def _document(self, path: Path, lock: str = "") -> Document:
        # Counters are not worth an fsync at every call. A file that a power cut leaves empty reads as none.
        return Document(self._home, path, lock, durable=False)

    def _remove(self, path: Path) -> None:
        with suppress(OSError), slot_of(path, self._home) as slot:
            slot.remove()

    def _read_each(self, names: list[str]) -> list[State]:
        states = []
        for name in names:
            if name.endswith(".json"):
                with suppress(Refusal):
                    states.append(self._read(self.path / name))
        return states

    def _read(self, path: Path) -> State:
        return read_state(self._document(path).load(), path)

    def _read_if_tripped(self, path: Path) -> State | None:
        members = self._document(path).load()
        if not members.get("signal"):
            return None
        return read_state(members, path)


def _lock_name(session: str) -> str:
    return f"governor/{file_name(session)}"


def _names_in(folder: Path) -> list[str]:
    with suppress(OSError):
        return os.listdir(folder)
    return []


def _is_older(path: str, time: float) -> bool:
    with suppress(OSError):
        return os.lstat(path).st_mtime < time
    return False
