"""Where the states are kept: a small file for each session and subagent, and a lock for each session."""

from contextlib import AbstractContextManager, suppress
from pathlib import Path

from cells.governor.state import State, read_state
from cells.home.documents import Document, Folder, file_name
from cells.home.errors import Refusal, storage_errors
from cells.home.folders import names_in
from cells.home.location import Home
from cells.home.locks import locked
from cells.home.slots import slot_of

ALL_MARKED = "all-marked"


class StateStore:
    """Thousands of states may be kept, and few are tripped, so each of those has an empty file as a mark.

    Invariant: once the file `ALL_MARKED` is there, every tripped state has its mark. A mark is made before its
    state is written and removed after, so a writer that is killed leaves at worst a mark too many.
    """

    def __init__(self, home: Home):
        self.path = home.own("governor")
        self.marks_path = home.own("governor-tripped")
        self._home = home
        self._folder = Folder(self.path, ".json", self._read, home=home)

    def locked(self, session: str) -> AbstractContextManager[None]:
        """A session and its subagents share one lock. No other session waits for it."""
        return locked(self._home, _lock_name(session))

    def document(self, session: str, agent: str) -> Document:
        return self._document(self.path / _file_name(session, agent), _lock_name(session))

    def get(self, session: str, agent: str) -> State:
        document = self.document(session, agent)
        return read_state({**document.load(), "session": session, "agent": agent}, document.path)

    def all(self) -> list[State | Refusal]:
        """Each state, or why its file could not be read. Only changed files are parsed again."""
        return list(self._folder.read().values())

    def tripped(self) -> list[State]:
        names = self._names_in(self.marks_path)
        if ALL_MARKED not in names:
            names = self._names_in(self.path)
        states = []
        for name in names:
            if name.endswith(".json"):
                with suppress(Refusal):
                    states.append(self._read(self.path / name))
        return [state for state in states if state.tripped]

    def mark(self, state: State) -> None:
        self._create(self.marks_path / _file_name(state.session, state.agent))

    def unmark(self, state: State) -> None:
        self._remove(self.marks_path / _file_name(state.session, state.agent))

    def mark_all(self) -> None:
        """States that 0.1.0 stored have no marks."""
        if ALL_MARKED not in self._names_in(self.marks_path):
            for state in self.tripped():
                self.mark(state)
            self._create(self.marks_path / ALL_MARKED)

    def is_older(self, state: State, time: float) -> bool:
        return _is_older(self.path / _file_name(state.session, state.agent), time)

    def prune(self, before: float) -> None:
        """Delete the states that were last written before a time, and the locks and marks that they leave."""
        self._folder.prune(before)
        kept = {ALL_MARKED, *(name.removesuffix(".json") for name in self._names_in(self.path))}
        for folder in (self._home.own("locks", "governor"), self.marks_path):
            for name in self._names_in(folder):
                if Path(name).stem not in kept and _is_older(folder / name, before):
                    self._remove(folder / name)

    def remove_unreadable(self) -> None:
        for name, found in self._folder.read().items():
            if isinstance(found, Refusal):
                self._remove(self.path / f"{name}.json")

    def _document(self, path: Path, lock: str = "") -> Document:
        # Counters are not worth an fsync at every call. A file that a power cut leaves empty reads as none.
        return Document(self._home, path, lock, durable=False)

    def _read(self, path: Path) -> State:
        return read_state(self._document(path).load(), path)

    def _create(self, path: Path) -> None:
        with storage_errors("write", path), slot_of(path, self._home, create=True) as slot:
            if slot.status() is None:
                with suppress(FileExistsError):
                    slot.create(b"", durable=False)

    def _remove(self, path: Path) -> None:
        with suppress(OSError), slot_of(path, self._home) as slot:
            slot.remove()

    def _names_in(self, path: Path) -> list[str]:
        with storage_errors("read", path):
            return names_in(path, self._home)


def _file_name(session: str, agent: str) -> str:
    if agent:
        return file_name(f"{session}/{agent}") + ".json"
    return f"{file_name(session)}.json"


def _lock_name(session: str) -> str:
    return f"governor/{file_name(session)}"


def _is_older(path: Path, time: float) -> bool:
    with suppress(OSError):
        return path.lstat().st_mtime < time
    return False
