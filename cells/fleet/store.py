"""A watch on disk: Nodecode's state file of seen ids, and our record of the rest."""

import time
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from cells.fleet.news import trimmed
from cells.fleet.watches import Watch
from cells.home import DamagedFile, Home, Refusal
from cells.home.documents import Document, Folder, Members, revive

LOCK = "fleet"
STATE_SUFFIX = ".state.json"
_FROM_STATE = ("seen", "updated_at", "problem")


class _Summary(NamedTuple):
    tool: str
    id_field: str
    seen: int
    updated_at: str


class WatchStore:
    def __init__(self, home: Home, states: Path):
        self._home = home
        self.states = Folder(states, STATE_SUFFIX, self._summary)
        self.records = Folder(home.own("watches"), ".json", self._record)

    def all(self) -> list[Watch]:
        """Every watch, by name. One whose file is damaged has a `problem`."""
        states, records = self.states.read(), self.records.read()
        names = sorted({*states, *records}, key=str.casefold)
        return [_joined(name, records.get(name), states.get(name)) for name in names]

    def get(self, name: str) -> Watch:
        """With no `tool` when there is no such watch. Refuses one whose file is damaged."""
        record, state = self._record_file(name).path, self._state_file(name).path
        return _joined(
            name,
            self._record(record) if record.exists() else None,
            self._summary(state) if state.exists() else None,
        )

    def seen(self, name: str) -> list[str] | None:
        """None before the baseline."""
        file = self._state_file(name)
        return _seen(file.load(), file.path) if file.path.exists() else None

    def save(self, watch: Watch, **changes: Any) -> Watch:
        watch = replace(watch, **changes)
        stored = {name: value for name, value in vars(watch).items() if name not in _FROM_STATE}
        self._record_file(watch.name).edit(lambda members: members.update(stored))
        return watch

    def mark_seen(self, watch: Watch, ids: Collection[str], returned: Collection[str], most: int) -> None:
        file = self._state_file(watch.name)
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self._home.clock()))

        def add(members: Members) -> None:
            known = _seen(members, file.path) if len(members) > 1 else []
            seen = trimmed(list(dict.fromkeys([*known, *ids])), returned, most)
            members.update(tool=watch.tool, id_field=watch.id_field, updated_at=now, seen=seen)

        file.edit(add)

    def remove(self, name: str) -> bool:
        files = [file for file in (self._state_file(name), self._record_file(name)) if file.path.exists()]
        for file in files:
            file.remove()
        return bool(files)

    def _state_file(self, name: str) -> Document:
        return Document(self._home, self.states.path / f"{name}{STATE_SUFFIX}", LOCK, shared=True)

    def _record_file(self, name: str) -> Document:
        return Document(self._home, self.records.path / f"{name}.json", LOCK)

    def _summary(self, path: Path) -> _Summary:
        members = Document(self._home, path, LOCK).load()
        tool, id_field, updated_at = (
            str(members.get(name) or "") for name in ("tool", "id_field", "updated_at")
        )
        return _Summary(tool, id_field or "id", len(_seen(members, path)), updated_at)

    def _record(self, path: Path) -> Watch:
        watch = revive(Watch, {**Document(self._home, path, LOCK).load(), "name": path.stem}, path)
        if not isinstance(watch.backlog, dict) or not isinstance(watch.arguments, dict | None):
            raise DamagedFile(f"{path} is not a watch: mend it, or forget the watch")
        return watch


def _seen(members: Members, path: Path) -> list[str]:
    seen = members.get("seen", "")
    if seen is None or seen is False:  # Lisp's empty list
        return []
    if not isinstance(seen, list) or not (kinds := set(map(type, seen))) <= {str, int}:
        raise DamagedFile(f"{path} is corrupt: it has no list of seen ids. Mend it, or forget the watch")
    return list(map(str, seen)) if int in kinds else seen


def _joined(name: str, record: Watch | Refusal | None, state: _Summary | Refusal | None) -> Watch:
    watch = record if isinstance(record, Watch) else Watch(name)
    if isinstance(state, _Summary):
        watch = replace(watch, seen=state.seen, updated_at=state.updated_at)
        if state.tool and (state.tool, state.id_field) != (watch.tool, watch.id_field):
            # Nodecode made this watch, or has taken its name over: its state file is the truth.
            watch = Watch(
                name, state.tool, None, state.id_field, seen=state.seen, updated_at=state.updated_at
            )
    problem = next((str(part) for part in (state, record) if isinstance(part, Refusal)), "")
    return replace(watch, problem=problem) if problem else watch
