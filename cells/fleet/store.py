"""A watch on disk: Nodecode's state file of seen ids, our record of the rest, and the operator's grant."""

import time
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cells.fleet.settings import FleetSettings
from cells.fleet.watches import Watch
from cells.home import DamagedFile, Home, Refusal
from cells.home.documents import Document, Folder, Members
from cells.home.records import revive
from cells.home.settings import active_settings

if TYPE_CHECKING:
    from cells.fleet.grants import Grants

LOCK = "fleet"
STATE_SUFFIX = ".state.json"
_NOT_IN_A_RECORD = ("seen", "updated_at", "problem", "definition", "pin", "unconfirmed")


class _Summary(NamedTuple):
    tool: str
    id_field: str
    seen: int
    updated_at: str


class WatchStore:
    def __init__(self, home: Home, states: Path):
        self._home = home
        self.states = Folder(states, STATE_SUFFIX, self._summary, home=home)
        self.records = Folder(home.own("watches"), ".json", self._record, home=home)

    @cached_property
    def grants(self) -> "Grants":
        from cells.fleet.grants import Grants  # `status` reads only the records

        return Grants(self._home)

    def all(self) -> list[Watch]:
        """Every watch, by name. One whose file is damaged has a `problem`."""
        states, records, grants = self.states.read(), self.records.read(), self.grants.folder.read()
        names = sorted({*states, *records}, key=str.casefold)
        return [_joined(name, records.get(name), grants.get(name), states.get(name)) for name in names]

    def names(self) -> list[str]:
        return sorted({*self.states.names(), *self.records.names()}, key=str.casefold)

    def get(self, name: str) -> Watch:
        """With no `tool` when there is no such watch. Refuses one whose file is damaged."""
        record_path, state_path = self._record_file(name).path, self._state_file(name).path
        record = state = None
        if record_path.exists():
            record = self._record(record_path)
        if state_path.exists():
            state = self._summary(state_path)
        return _joined(name, record, self.grants.get(name), state)

    def seen(self, name: str) -> list[str] | None:
        """None before the baseline."""
        file = self._state_file(name)
        if not file.path.exists():
            return None
        return list(map(str, _seen(file.load(), file.path)))

    def save(self, watch: Watch, **changes: Any) -> Watch:
        watch = replace(watch, **changes)
        stored = {name: value for name, value in vars(watch).items() if name not in _NOT_IN_A_RECORD}
        self._record_file(watch.name).edit(lambda members: members.update(stored))
        return watch

    def mark_seen(self, watch: Watch, ids: Collection[str], returned: Collection[str], most: int) -> None:
        file = self._state_file(watch.name)
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self._home.clock()))

        def add(members: Members) -> None:
            known = []
            if members.keys() != {"version"}:
                known = list(map(str, _seen(members, file.path)))
            seen = trimmed(list(dict.fromkeys([*known, *ids])), returned, most)
            members.update(tool=watch.tool, id_field=watch.id_field, updated_at=now, seen=seen)

        file.edit(add)

    def remove(self, name: str) -> bool:
        self.grants.remove(name)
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
        return _Summary(
            tool=str(members.get("tool") or ""),
            id_field=str(members.get("id_field") or "id"),
            seen=len(_seen(members, path)),
            updated_at=str(members.get("updated_at") or ""),
        )

    def _record(self, path: Path) -> Watch:
        stored = Document(self._home, path, LOCK).load()
        members = {name: value for name, value in stored.items() if name not in _NOT_IN_A_RECORD}
        return revive(Watch, members | {"name": path.stem}, path)


def trimmed(seen: list[str], returned: Collection[str], most: int) -> list[str]:
    """Past `most` the oldest ids go, but never one that the tool still returns."""
    excess = max(len(seen) - most, 0)
    spare = [identifier for identifier in seen if identifier not in returned]
    gone = set(spare[:excess])
    return [identifier for identifier in seen if identifier not in gone]


def _seen(members: Members, path: Path) -> list[str | int]:
    seen = members.get("seen", "")
    if seen is None or seen is False:  # Lisp's empty list
        return []
    if not isinstance(seen, list) or not set(map(type, seen)) <= {str, int}:
        raise DamagedFile(f"{path} is corrupt: it has no list of seen ids. Mend it, or forget the watch")
    return seen


def _joined(
    name: str, record: Watch | Refusal | None, grant: Watch | Refusal | None, state: _Summary | Refusal | None
) -> Watch:
    from cells.fleet.grants import granted

    watch = Watch(name)
    if isinstance(record, Watch) and not isinstance(grant, Refusal):
        watch = granted(record, grant)
    if isinstance(state, _Summary):
        if state.tool and (state.tool, state.id_field) != (watch.tool, watch.id_field):
            # Nodecode made this watch, or has taken its name over: its state file is the truth.
            watch = Watch(name, state.tool, id_field=state.id_field)
        watch = replace(watch, seen=state.seen, updated_at=state.updated_at)
    for part in (state, record, grant):
        if isinstance(part, Refusal):
            return replace(watch, problem=str(part))
    return watch


def count_unreported(home: Home) -> int:
    """How many items have been found and not yet reported, over all watches."""
    store = WatchStore(home, home.resolve(active_settings(home, FleetSettings).state_dir))
    return sum(len(record.backlog) for record in store.records.read().values() if isinstance(record, Watch))
