"""What we add to a client's settings file, as pure edits of its bytes that keep everything else."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cells.agent.tool_names import SERVER
from cells.home import BadConfig, Conflict
from cells.home.disk import decode
from cells.home.jsonc import Address, remove_value, set_value
from cells.home.jsontext import BOM
from cells.home.settings import parse_config

OUR_HOOK = r"(?:^|[/\s])celldeck-hook'? "
SERVERS = ("mcpServers",)


@dataclass(frozen=True)
class Commands:
    hook: str  # a shell command
    server: dict[str, Any]  # command and args
    variables: list[str]  # what the server needs from the environment


def hook_group(command: str, timeout: int, matcher: str = "", **more: Any) -> dict[str, Any]:
    hook = {"type": "command", "command": command, "timeout": timeout, **more}
    return ({"matcher": matcher} if matcher else {}) | {"hooks": [hook]}


@dataclass(frozen=True)
class SettingsFile:
    """`hooks` are groups by event; `items` are for the lists at their addresses; `server` is our MCP entry."""

    path: Path
    hooks: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    items: dict[tuple[str, ...], list[str]] = field(default_factory=dict)
    server: dict[str, Any] = field(default_factory=dict)

    def connected(self, data: bytes) -> bytes:
        if self.path.suffix == ".toml":
            return _edit_toml(data, self.path, self.server)
        for event, groups in self.hooks.items():
            present = self._list(data, ("hooks", event))
            if [group for group in present if _our_positions(group)] != groups:
                data = self._without_hooks(data, event)
                for group in groups:
                    data = self._appended(data, ("hooks", event), group)
        for address, items in self.items.items():
            for item in items:
                data = data if item in self._list(data, address) else self._appended(data, address, item)
        if self.server:
            _check_ours(self._at(data, (*SERVERS, SERVER)), self.path)
        for name, value in self.server.items():
            if self._at(data, (*SERVERS, SERVER, name)) != value:
                data = set_value(data, (*SERVERS, SERVER, name), value, self.path)
        return data

    def disconnected(self, data: bytes, theirs: Collection[str]) -> bytes:
        """`theirs` is what `inventory` found before we first connected."""
        if self.path.suffix == ".toml":
            return _edit_toml(data, self.path, None)
        before = data
        for event in self.hooks:
            data = self._without_hooks(data, event)
        for address, items in self.items.items():
            for position, item in reversed(list(enumerate(self._list(data, address)))):
                if item in items and _name((*address, item)) not in theirs:
                    data = remove_value(data, (*address, position), self.path)
        if self.server and _is_ours(self._at(data, (*SERVERS, SERVER))):
            data = remove_value(data, (*SERVERS, SERVER), self.path)
        for address in self._containers() if data != before else ():
            if self._at(data, address) in ({}, []) and _name(address) not in theirs:
                data = remove_value(data, address, self.path)
        return data

    def inventory(self, data: bytes | None) -> list[str]:
        """What the user has that `disconnected` could take for ours. The file itself is ""."""
        if data is None or self.path.suffix == ".toml":
            return [] if data is None else [""]
        containers = [address for address in self._containers() if self._at(data, address) is not None]
        items = [
            (*at, item) for at, ours in self.items.items() for item in ours if item in self._list(data, at)
        ]
        return ["", *map(_name, [*containers, *items])]

    def _containers(self) -> list[tuple[str, ...]]:
        """Every object and list that we may have made, innermost first."""
        ends = [*(("hooks", event) for event in self.hooks), *self.items, *([SERVERS] if self.server else ())]
        return sorted(
            {end[:depth] for end in ends for depth in range(1, len(end) + 1)}, key=len, reverse=True
        )

    def _without_hooks(self, data: bytes, event: str) -> bytes:
        for index, group in reversed(list(enumerate(self._list(data, ("hooks", event))))):
            ours = _our_positions(group)
            if ours and len(ours) == len(group["hooks"]):
                data = remove_value(data, ("hooks", event, index), self.path)
            else:
                for position in reversed(ours):
                    data = remove_value(data, ("hooks", event, index, "hooks", position), self.path)
        return data

    def _appended(self, data: bytes, address: Address, value: Any) -> bytes:
        return set_value(data, (*address, len(self._list(data, address))), value, self.path)

    def _list(self, data: bytes, address: Address) -> list[Any]:
        return value if isinstance(value := self._at(data, address), list) else []

    def _at(self, data: bytes, address: Address) -> Any:
        value: Any = parse_config(data, self.path)
        for step in address:
            value = value.get(step) if isinstance(value, dict) else None
        return value


def _our_positions(group: Any) -> list[int]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    commands = [hook.get("command") if isinstance(hook, dict) else "" for hook in hooks or ()]
    return [position for position, command in enumerate(commands) if re.search(OUR_HOOK, str(command))]


def _name(address: Address) -> str:
    return " ".join(map(str, address))


def _is_ours(server: Any) -> bool:
    return isinstance(server, dict) and Path(str(server.get("command"))).name == "celldeck"


def _check_ours(server: Any, path: Path) -> None:
    if server and not _is_ours(server):
        raise Conflict(f"{path} has another MCP server named {SERVER}: rename or remove it first")


def _edit_toml(data: bytes, path: Path, server: dict[str, Any] | None) -> bytes:
    """Our tables go at the end, and come out line by line: tomlkit would take the comments after them along."""
    import tomllib

    import tomlkit

    text = decode(data, path)
    newline = "\r\n" if "\r\n" in text else "\n"
    try:
        expected = tomllib.loads(text.removeprefix(BOM))
        entry = expected.setdefault("mcp_servers", {}).pop(SERVER, {})
        if server:
            _check_ours(entry, path)
        if entry == entry | server if server else not _is_ours(entry):
            return data
        edited = _without_our_tables(text)
        if server:
            expected["mcp_servers"][SERVER] = entry | server
            tables = tomlkit.dumps({"mcp_servers": {SERVER: entry | server}}).replace("\n", newline)
            edited += ("" if not edited else newline if edited.endswith("\n") else newline * 2) + tables
        if {"mcp_servers": {}} | tomllib.loads(edited.removeprefix(BOM)) != expected:
            raise ValueError(f"give mcp_servers.{SERVER} a table of its own")
    except (ValueError, AttributeError, TypeError) as error:
        raise BadConfig(f"{path} cannot be edited as TOML: {error}") from None
    return edited.encode()


def _without_our_tables(text: str) -> str:
    kept: list[str] = []
    ours = False
    for line in text.splitlines(keepends=True):
        if re.match(r"\s*\[+[\w\"' .-]+.*\]", line):
            ours = re.match(rf"\s*\[mcp_servers\.{SERVER}[].]", line) is not None
            if ours and kept and not kept[-1].strip():
                kept.pop()  # the blank line that set it apart
        if not ours or line.lstrip()[:1] in ("", "#"):
            kept.append(line)
    return "".join(kept)
