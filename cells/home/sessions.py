"""One small record for each agent session that has used this home."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cells.home.documents import Document, Folder, Members, file_name, revive
from cells.home.errors import BadInput, NotFound, Refusal
from cells.home.location import Home

WORKING, NEEDS_YOU, IDLE, ENDED, SILENT = "working", "needs you", "idle", "ended", "silent"
SILENT_AFTER = 30 * 60
KEPT_FOR = 30 * 86400
# A busy agent calls its hook many times a second; its record need not be that exact.
LAST_SEEN_STEP = 15


@dataclass(frozen=True)
class SessionRecord:
    """What is known of a session. For one that only Nodecode's files name, that is the id alone."""

    id: str
    client: str = ""
    project: str = ""
    branch: str = ""
    title: str = ""
    folder: str = ""
    pane: str = ""
    tmux_socket: str = ""
    resume: str = ""  # a shell command that opens the session again
    state: str = ""
    last_seen: int = 0

    # What its hook, which is a new process each time, must remember.
    prompt: str = ""  # the latest, masked and cut
    manifest: str = ""  # a digest of the one that it was last given
    waiter: str = ""  # the process that will wake it
    counted: str = ""  # ids of calls that were learned from its transcript

    @property
    def name(self) -> str:
        """For a narrow column: the project, else the start of the id."""
        return self.project or self.id[:12] or "any session"

    @property
    def label(self) -> str:
        return f"{self.name} · {self.title}" if self.title else self.name

    def activity(self, now: float) -> str:
        """The state, or "silent" for a session that was working and has long sent nothing."""
        return SILENT if self.state == WORKING and now - self.last_seen > SILENT_AFTER else self.state


class SessionIndex(dict[str, SessionRecord]):
    """Records by id. An id with no record gives a bare one."""

    def __missing__(self, session: str) -> SessionRecord:
        return SessionRecord(session)


class Sessions:
    def __init__(self, home: Home):
        self._home = home
        self.path = home.own("sessions")
        self._folder = Folder(self.path, ".json", self._load)

    def all(self) -> SessionIndex:
        """Every readable record. Keep this object to read only the changed files next time."""
        records = self._folder.read().values()
        return SessionIndex({record.id: record for record in records if isinstance(record, SessionRecord)})

    def of(self, sessions: Iterable[str]) -> SessionIndex:
        """The records of just these sessions. One that cannot be read counts as unknown."""
        index = SessionIndex()
        for session in set(sessions):
            with suppress(Refusal):
                index[session] = self.get(session)
        return index

    def get(self, session: str) -> SessionRecord:
        document = self._document(session)
        return revive(SessionRecord, {**document.load(), "id": session}, document.path)

    def record(self, session: str, **facts: str) -> SessionRecord:
        """Note that the session was seen now, with any members of `SessionRecord` that are known."""
        now = int(self._home.clock())
        document = self._document(session)

        def change(members: Members) -> SessionRecord:
            if "id" not in members:
                self._folder.prune(now - KEPT_FOR)
            members.update(facts, id=session, last_seen=now)
            return revive(SessionRecord, members, document.path)

        known = self.get(session)
        return (
            document.edit(change)
            if now - known.last_seen >= LAST_SEEN_STEP or _differs(known, facts)
            else known
        )

    def resolve(self, prefix: str, also: Iterable[str] = ()) -> str:
        """The one session whose id is or starts with `prefix`, among the records and `also`."""
        known = {*self.all(), *also} - {""}
        if prefix in known:
            return prefix
        matches = sorted(session for session in known if prefix and session.startswith(prefix))
        if not matches:
            raise NotFound(f"no session starts with {prefix!r}: see celldeck sessions")
        if len(matches) > 1:
            raise BadInput(f"{prefix!r} could be {' or '.join(matches[:4])}: give more of the id")
        return matches[0]

    def _document(self, session: str) -> Document:
        return Document(self._home, self.path / f"{file_name(session)}.json", "sessions")

    def _load(self, path: Path) -> SessionRecord:
        members = Document(self._home, path, "sessions").load()
        return revive(SessionRecord, {**members, "id": str(members.get("id", path.stem))}, path)


def _differs(record: SessionRecord, facts: Mapping[str, str]) -> bool:
    return any(getattr(record, name) != value for name, value in facts.items())
