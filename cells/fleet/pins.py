"""Noticing that a server's entry in another program's settings is no longer what the operator confirmed.

A pin names the files and the keys under which the entry was looked for. That is enough to look again from
any process, whatever its variables or folder, and with no knowledge of the program.
"""

import functools
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from cells.home.disk import Stamp, decode, read_bytes, stamp
from cells.home.errors import BadConfig
from cells.home.jsontext import BOM
from cells.home.text import digest

Entry = dict[str, Any]


class Place(NamedTuple):
    """A table of servers by name, under `keys` in a JSON, TOML or YAML file. The file need not exist."""

    file: str
    keys: tuple[str, ...]
    folder: str = ""  # the project that the table is for, if it is for one

    def servers(self) -> dict[str, Entry]:
        table: Any = _parsed(self.file, stamp(self.file))
        for key in self.keys:
            if not isinstance(table, dict):
                break
            table = table.get(key)
        if not isinstance(table, dict):
            return {}
        return {str(name): entry for name, entry in table.items() if isinstance(entry, dict)}


@dataclass(frozen=True)
class Pin:
    source: str  # as in `--from`
    name: str
    places: tuple[Place, ...]  # every place that was searched, so that a new entry which wins is a change too
    members: tuple[str, ...]  # those of an entry that say what runs, or what is sent where
    folder: str  # where the operator was
    fingerprint: str

    def holds(self) -> bool:
        return fingerprint(entries_named(self.name, self.places, self.members)) == self.fingerprint


def entries_named(name: str, places: Iterable[Place], members: Sequence[str]) -> list[tuple[Place, Entry]]:
    """The server's entries, cut down to `members`, in the order of their places."""
    found = []
    for place in places:
        entry = place.servers().get(name, {})
        kept = {member: entry[member] for member in members if entry.get(member) not in (None, [], {})}
        if kept:
            found.append((place, kept))
    return found


def fingerprint(entries: list[tuple[Place, Entry]]) -> str:
    return digest(json.dumps(entries, sort_keys=True, default=str))


@functools.lru_cache(maxsize=16)
def _parsed(file: str, version: Stamp) -> Any:
    """`version` only keys the cache: a settings file can be megabytes long, and many watches may share it."""
    path = Path(file)
    if version is None:
        return {}
    data = read_bytes(path) or b""
    if path.suffix == ".toml":
        return _from_toml(data, path)
    if path.suffix in (".yaml", ".yml"):
        return _from_yaml(data, path)
    from cells.home import jsonc

    return jsonc.parse(data, path)


def _from_toml(data: bytes, path: Path) -> Any:
    import tomllib

    try:
        return tomllib.loads(decode(data, path).removeprefix(BOM))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadConfig(f"{path} cannot be parsed: {error}") from None


def _from_yaml(data: bytes, path: Path) -> Any:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        return YAML(typ="safe").load(decode(data, path))
    except (YAMLError, RecursionError) as error:
        # The error's own text quotes the line, which may hold a credential.
        raise BadConfig(f"{path} cannot be parsed: {getattr(error, 'problem', 'it is not YAML')}") from None
