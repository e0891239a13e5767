"""One small record for each agent session that has used this home."""

import os
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cells.home.disk import Stamp, stamp
from cells.home.documents import Document, Folder, Members, file_name
from cells.home.errors import BadInput, NotFound, Refusal
from cells.home.folders import make_folder
from cells.home.location import Home
from cells.home.records import revive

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
    state: str = ""
    last_seen: int = 0

    # What its hook, which is a new process each time, must remember.
    prompt: str = ""  # the latest, masked and cut
    manifest: str = ""  # a digest of the one that it was last given

    @property
    def name(self) -> str:
        """For a narrow column: the project, else the start of the id."""
        return self.project or self.id[:12] or "any session"

    @property
    def label(self) -> str:
        if not self.title:
            return self.name
        return f"{self.name} · {self.title}"

    def activity(self, now: float) -> str:
        """The state, or "silent" for a session that was working and has long sent nothing."""
        if self.state == WORKING and now - self.last_seen > SILENT_AFTER:
            return SILENT
        return self.state


class SessionIndex(dict[str, SessionRecord]):
    """Records by id. An id with no record gives a bare one."""

    def __missing__(self, session: str) -> SessionRecord:
        return SessionRecord(session)


class Sessions:
    def __init__(self, home: Home):
        self._home = home
        self.path = home.own("sessions")
        self._folder = Folder(self.path, ".json", self._load, home=home)
        self._asked_for: dict[str, tuple[Stamp, SessionRecord]] = {}

    def all(self) -> SessionIndex:
        """Every readable record. Keep this object to read only the changed files next time."""
        records = self._folder.read().values()
        return SessionIndex({record.id: record for record in records if isinstance(record, SessionRecord)})

    def latest(self, count: int, file_names: Iterable[str]) -> list[SessionRecord]:
        """Of these files of the folder, the records that were written last. The others are not read."""
        written = []
        for name in file_names:
            if name.endswith(".json"):
                with suppress(OSError):
                    written.append((os.lstat(os.path.join(self.path, name)).st_mtime, name))
        records = []
        for _, name in sorted(written, reverse=True)[:count]:
            with suppress(Refusal):
                records.append(self._load(self.path / name))
        return records

    def of(self, sessions: Iterable[str]) -> SessionIndex:
        """The records of just these sessions. One that cannot be read counts as unknown.

        Keep this object to read only the changed files next time.
        """
        index = SessionIndex()
        for session in set(sessions):
            with suppress(Refusal):
                index[session] = self._get_if_changed(session)
        return index

    def _get_if_changed(self, session: str) -> SessionRecord:
        current = stamp(f"{self.path}/{file_name(session)}.json")
        known = self._asked_for.get(session)
        if known is None or known[0] != current:
            known = self._asked_for[session] = current, self.get(session)
        return known[1]

    def known(self, session: str) -> SessionRecord:
        """Like `get`, but a record that cannot be read counts as unknown."""
        return self.of([session])[session]

    def get(self, session: str) -> SessionRecord:
        document = self._document(session)
        return revive(SessionRecord, {**document.load(), "id": session}, document.path)

    def record(self, session: str, **facts: str) -> SessionRecord:
        """Note that the session was seen now, with any members of `SessionRecord` that are known."""
        now = int(self._home.clock())
        document = self._document(session)

        def change(members: Members) -> SessionRecord:
            if "id" not in members and is_time_to_prune(self._home, self.path):
                self._folder.prune(now - KEPT_FOR)
            members.update(facts, id=session, last_seen=now)
            return revive(SessionRecord, members, document.path)

        known = self.get(session)
        if now - known.last_seen < LAST_SEEN_STEP and not _differs(known, facts):
            return known
        return document.edit(change)

    def resolve(self, prefix: str, also: Iterable[str] = ()) -> str:
        """The one session whose id is or starts with `prefix`, among the records and `also`."""
        if prefix and self._document(prefix).path.exists():
            return prefix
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
        name = file_name(session)
        return Document(self._home, self.path / f"{name}.json", f"sessions-{shard(name)}", durable=False)

    def _load(self, path: Path) -> SessionRecord:
        members = Document(self._home, path, "sessions").load()
        return revive(SessionRecord, {**members, "id": str(members.get("id", path.stem))}, path)


def shard(name: str) -> str:
    """Sessions share 256 locks, so that they seldom wait for each other and the lock files stay few."""
    return f"{zlib.crc32(name.encode()) % 256:02x}"


def is_time_to_prune(home: Home, folder: Path) -> bool:
    """True once a day for each folder. Pruning looks at every file, which a session's start must not."""
    mark = home.private("pruned", folder.name)
    today = str(int(home.clock() // 86400))
    with suppress(OSError):
        if mark.read_text() == today:
            return False
    with suppress(OSError):
        make_folder(mark.parent)
        mark.touch(0o600)
        mark.write_text(today)
    return True


def _differs(record: SessionRecord, facts: Mapping[str, str]) -> bool:
    return any(getattr(record, name) != value for name, value in facts.items())
