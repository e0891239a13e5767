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
from typing import Any, ClassVar, TypeVar

from cells.home.disk import MEGABYTE, decode, make_folder, read_bytes
from cells.home.errors import BadConfig, DamagedFile, Disabled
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
    return _load(read_bytes(home.config, CONFIG_LIMIT) or b"", home.config, home.cache, group)  # type: ignore[arg-type, return-value]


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
    import rapidjson

    try:
        text = decode(data, path).removeprefix(BOM)
        try:
            mode = rapidjson.PM_COMMENTS | rapidjson.PM_TRAILING_COMMAS
            config = rapidjson.loads(f"{text}\n", parse_mode=mode, allow_nan=False)
        except RecursionError:
            raise too_deep(path) from None
        except ValueError as error:
            if "document is empty" not in str(error):
                raise DamagedFile(f"{path} cannot be parsed: {_at_line(error, text)}") from None
            config = {}
        check_depth(config, path)
    except DamagedFile as error:
        raise BadConfig(str(error)) from None
    if not isinstance(config, dict):
        raise BadConfig(f"{path} does not hold a JSON object")
    return config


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
        rules = {field.name: field.metadata for field in dataclasses.fields(group)}
        must = rules[str(first["loc"][0])].get("must") if first["loc"] else None
        cause = f"must {must}" if must else first["msg"].replace("Input should", "must")
        member = ".".join(map(str, (group.section, *first["loc"])))
        raise BadConfig(f"config.jsonc: {member} {cause}") from None


@functools.lru_cache(maxsize=32)
def _load(data: bytes, path: Path, cache: Path, group: type[Settings]) -> Settings:
    if not data:
        return group()
    rules = [(field.name, str(field.type), dict(field.metadata)) for field in dataclasses.fields(group)]
    key, validated = cache_key(data + repr(rules).encode()), False
    entry = cache / "settings" / f"{group.__name__}.{sys.implementation.cache_tag}"
    with suppress(OSError, ValueError, TypeError):
        cached_key, cached = json.loads(entry.read_bytes())
        if (validated := cached_key == key) and cached is not None:
            return group(**cached)
    members = given_members(parse_config(data, path), group)
    if not validated:
        if members:
            validate(group, members)
        # Any text may hold a credential: an address, a command. Such members are read from the config again.
        plain = all(isinstance(value, int) for value in members.values())
        with suppress(OSError):
            make_folder(entry.parent)
            entry.touch(0o600)
            entry.write_text(json.dumps([key, members if plain else None]))
    return group(**members)


def _at_line(error: ValueError, text: str) -> str:
    where, _, cause = str(error).partition(": ")
    offset = where.rpartition(" ")[2]
    if not offset.isdigit():
        return str(error)
    line = text.encode().count(b"\n", 0, int(offset)) + 1
    return f"line {line}: {cause}"


# pydantic imports its parts lazily and in a circle, which two threads must not do at once.
_importing_pydantic = threading.Lock()
