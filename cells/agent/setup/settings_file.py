"""Our entries in a settings file of the user's, as pure edits of its bytes that keep everything else."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cells.agent.setup.commands import is_our_server
from cells.agent.setup.draft import MISSING, Draft
from cells.agent.setup.hooks import HOOKS, Group, events_with_our_hooks, set_our_hooks
from cells.agent.tool_names import SERVER
from cells.home import Conflict

Names = tuple[str, ...]  # member names, from the root down

THE_FILE = ""  # in an inventory: the file itself was there


@dataclass(frozen=True)
class SettingsFile:
    """A JSON, TOML or YAML file, by its suffix.

    Our hooks and our server are known by their commands. A list's item, a default or an empty container
    does not show who put it there, so the edits take `theirs`: the `inventory` from before we came.
    """

    path: Path
    hooks: dict[str, list[Group]] = field(default_factory=dict)  # by event
    items: dict[Names, list[str]] = field(default_factory=dict)  # added to the lists there
    defaults: dict[Names, Any] = field(default_factory=dict)  # set unless the user has set them
    server: dict[str, Any] = field(default_factory=dict)  # our MCP entry
    servers_member: str = "mcpServers"
    # What an earlier `connect` may have written, and we now take out.
    retired_items: dict[Names, list[str]] = field(default_factory=dict)
    retired_server_members: list[Names] = field(default_factory=list)
    # Whether the client would run a project's copy of this file as well as the user's.
    runs_twice: bool = False

    def connected(self, data: bytes, theirs: Collection[str]) -> bytes:
        draft = Draft(data, self.path)
        former_events = events_with_our_hooks(draft)
        for event in dict.fromkeys([*self.hooks, *former_events]):
            set_our_hooks(draft, event, self.hooks.get(event, []))
        if self.server:
            self._set_server(draft)
        for address, items in self.items.items():
            for item in items:
                if item not in draft.items(address):
                    draft.append(address, item)
        for address, value in self.defaults.items():
            if draft.get(address) is MISSING:
                draft.merge(address, value)
        _remove_items(draft, self.retired_items, theirs)
        if draft.data != data:
            _remove_empty(draft, self._containers(former_events), theirs)
        return draft.data

    def disconnected(self, data: bytes, theirs: Collection[str]) -> bytes:
        draft = Draft(data, self.path)
        events = events_with_our_hooks(draft)
        for event in events:
            set_our_hooks(draft, event, [])
        if self._holds_our_server(draft):
            draft.remove(self._server_address)
        _remove_items(draft, self.items, theirs)
        _remove_items(draft, self.retired_items, theirs)
        for address, value in self.defaults.items():
            if draft.get(address) == value and _label(address) not in theirs:
                draft.remove(address)
        if draft.data != data:
            _remove_empty(draft, self._containers(events), theirs)
        return draft.data

    def holds_us(self, data: bytes) -> bool:
        draft = Draft(data, self.path)
        return bool(events_with_our_hooks(draft)) or self._holds_our_server(draft)

    def inventory(self, data: bytes) -> list[str]:
        """What the user has here that `disconnected` could take for ours."""
        draft = Draft(data, self.path)
        addresses = [*self._containers(draft.names([HOOKS])), *self.defaults]
        found = [address for address in addresses if draft.get(address) is not MISSING]
        for address, items in [*self.items.items(), *self.retired_items.items()]:
            found += [(*address, item) for item in items if item in draft.items(address)]
        return [THE_FILE, *map(_label, found)]

    @property
    def _server_address(self) -> Names:
        return self.servers_member, SERVER

    def _holds_our_server(self, draft: Draft) -> bool:
        return bool(self.server) and is_our_server(draft.get(self._server_address))

    def _set_server(self, draft: Draft) -> None:
        present = draft.get(self._server_address)
        if present not in (MISSING, None, {}) and not is_our_server(present):
            raise Conflict(f"{self.path} has another MCP server named {SERVER}: rename or remove it first")
        draft.merge(self._server_address, self.server)
        for names in self.retired_server_members:
            address = (*self._server_address, *names)
            if draft.get(address) is not MISSING:
                draft.remove(address)

    def _containers(self, events: list[str]) -> list[Names]:
        """Every object and list that we may have made, innermost first."""
        innermost: list[Names] = [(HOOKS, event) for event in [*self.hooks, *events]]
        innermost += [*self.items, *self.retired_items]
        innermost += [address[:-1] for address in self.defaults]
        if self.server:
            innermost.append((self.servers_member,))
        containers = {address[:depth] for address in innermost for depth in range(1, len(address) + 1)}
        return sorted(containers, key=lambda address: (-len(address), address))


def _remove_items(draft: Draft, lists: dict[Names, list[str]], theirs: Collection[str]) -> None:
    for address, ours in lists.items():
        for position, item in reversed(list(enumerate(draft.items(address)))):
            if item in ours and _label((*address, item)) not in theirs:
                draft.remove((*address, position))


def _remove_empty(draft: Draft, containers: list[Names], theirs: Collection[str]) -> None:
    for address in containers:
        if draft.get(address) in ({}, [], None) and _label(address) not in theirs:
            draft.remove(address)


def _label(address: Names) -> str:
    return " ".join(address)
