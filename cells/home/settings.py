"""Settings from config.jsonc.

A group of settings is a frozen dataclass that its cell owns. pydantic validates that same dataclass, but
costs more to import than a whole hook call may take, so the cache remembers which config passed, with
the numbers and switches in it. It holds no text, hence no secret.
"""

import dataclasses
import functools
import json
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, TypeVar, cast

from cells.home.disk import MEGABYTE, decode, read_bytes
from cells.home.errors import BadConfig, DamagedFile, Disabled
from cells.home.folders import make_folder
from cells.home.jsontext import BOM, check_depth, too_deep
from cells.home.location import Home
from cells.home.text import cache_key

CONFIG_LIMIT = 16 * MEGABYTE


def setting(default: Any, description: str, **rules: Any) -> Any:
    """A member. `rules` are pydantic's (`ge`, `pattern`), `secret=True`, and `must` to word a pattern."""
    metadata = {"description": description, **rules}
    if isinstance(default, list | dict):
        return dataclasses.field(default_factory=default.copy, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata, repr=not rules.get("secret"))


@dataclass(frozen=True)
class Settings:
    """Members of one section. Several groups share `celldeck`, so a wrong member stops only its user."""

    section: ClassVar[str] = "celldeck"


@dataclass(frozen=True)
class CellSettings(Settings):
    enabled: bool = setting(True, "Whether the cell runs.")


S = TypeVar("S", bound=Settings)
C = TypeVar("C", bound=CellSettings)


def read_config(home: Home) -> dict[str, Any]:
    """All of config.jsonc, unvalidated. Do not change what this returns."""
    return parse_config(read_bytes(home.config, CONFIG_LIMIT) or b"", home.config)


def load_settings(home: Home, group: type[S]) -> S:
    """The group's members with their defaults. Raises `BadConfig`, naming the wrong member."""
    path = home.config
    return cast(S, _load(read_bytes(path, CONFIG_LIMIT) or b"", path, group))  # type: ignore[arg-type]


def active_settings(home: Home, group: type[C]) -> C:
    """Like `load_settings`, but raises `Disabled` for a cell that is turned off."""
    settings = load_settings(home, group)
    if not settings.enabled:
        raise Disabled(f"{group.section} is turned off: celldeck config set {group.section}.enabled true")
    return settings


@functools.lru_cache(maxsize=4)
def parse_config(data: bytes, path: Path) -> dict[str, Any]:
    """A JSON object with comments and trailing commas. A file with no value in it is an empty object."""
    if not data:
        return {}
    try:
        config = _parse_jsonc(decode(data, path).removeprefix(BOM), path)
        check_depth(config, path)
    except DamagedFile as error:
        raise BadConfig(str(error)) from None
    if not isinstance(config, dict):
        raise BadConfig(f"{path} does not hold a JSON object")
    return config


def _parse_jsonc(text: str, path: Path) -> Any:
    import rapidjson

    text = text.replace("\r\n", "\n").replace("\r", "\n")  # the parser ends a line comment only at LF
    try:
        mode = rapidjson.PM_COMMENTS | rapidjson.PM_TRAILING_COMMAS
        return rapidjson.loads(f"{text}\n", parse_mode=mode, allow_nan=False)
    except RecursionError:
        raise too_deep(path) from None
    except ValueError as error:
        if "document is empty" in str(error):
            return {}
        raise DamagedFile(f"{path} cannot be parsed: {_at_line(error, text)}") from None


def given_members(config: dict[str, Any], group: type[Settings]) -> dict[str, Any]:
    """The group's members that the config sets. Null and "" mean the default."""
    section = config.get(group.section)
    if section in (None, ""):
        return {}
    if not isinstance(section, dict):
        raise BadConfig(f"config.jsonc: {group.section} must be an object")
    names = [field.name for field in dataclasses.fields(group)]
    return {name: section[name] for name in names if section.get(name) not in (None, "")}


def validate(group: type[Settings], members: dict[str, Any]) -> None:
    """Raise `BadConfig` for the first wrong member. The message never repeats its value."""
    with _importing_pydantic:
        from pydantic import TypeAdapter, ValidationError

        adapter = TypeAdapter(group)
    try:
        adapter.validate_json(json.dumps(members), strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].replace("Input should", "must")
        for field in dataclasses.fields(group):
            if first["loc"][:1] == (field.name,) and "must" in field.metadata:
                cause = f"must {field.metadata['must']}"
        member = ".".join(map(str, (group.section, *first["loc"])))
        raise BadConfig(f"config.jsonc: {member} {cause}") from None


@functools.lru_cache(maxsize=32)
def _load(data: bytes, path: Path, group: type[Settings]) -> Settings:
    if not data:
        return group()
    rules = [(field.name, str(field.type), dict(field.metadata)) for field in dataclasses.fields(group)]
    key = cache_key(data + repr(rules).encode())
    entry = Home(path.parent).cache / "settings" / f"{group.__name__}.{sys.implementation.cache_tag}"
    validated = False
    with suppress(OSError, ValueError, TypeError):
        cached_key, cached = json.loads(entry.read_bytes())
        validated = cached_key == key
        if validated and _are_plain(cached):
            return group(**cached)
    members = given_members(parse_config(data, path), group)
    if not validated:
        if members:
            validate(group, members)
        _remember(entry, key, members)
    return group(**members)


def _remember(entry: Path, key: str, members: dict[str, Any]) -> None:
    """Any text may hold a credential, so members with text in them are read from the config again."""
    kept = None
    if _are_plain(members):
        kept = members
    with suppress(OSError):
        make_folder(entry.parent)
        entry.touch(0o600)
        entry.write_text(json.dumps([key, kept]))


def _are_plain(members: object) -> bool:
    """Whether they are all numbers and switches. The cache never has a say in an address or a command."""
    return isinstance(members, dict) and all(isinstance(value, int) for value in members.values())


def _at_line(error: ValueError, text: str) -> str:
    where, _, cause = str(error).partition(": ")
    offset = where.rpartition(" ")[2]
    if not offset.isdigit():
        return str(error)
    line = text.encode().count(b"\n", 0, int(offset)) + 1
    return f"line {line}: {cause}"


# pydantic imports its parts lazily and in a circle, which two threads must not do at once.
_importing_pydantic = threading.Lock()
