"""The MCP servers that are set up in the clients, for a watch to use.

A client's `servers` module says where they are and how they are written:

- `places(folders)`: each table of servers, the one that wins first. `folders` run from the working folder up to
  its repository's root.
- `MEMBERS`: the members of an entry that decide what runs, or what is sent where.
- `definition(entries)`: the server, from its entries in the order of their places.
"""

import os
import re
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from cells.agent.clients import CLIENTS, client_named
from cells.agent.tool_names import SERVER
from cells.fleet import Definition, Pin, Place, Watch, entries_named, fingerprint, near_names
from cells.home import BadConfig, BadInput, NotFound, Refusal
from cells.home.text import one_line


class ClientServer(NamedTuple):
    definition: Definition
    pin: Pin


def client_servers(folder: Path) -> tuple[list[str], list[Refusal]]:
    """The clients' servers in the folder, as CLIENT:SERVER, and why any client's settings could not be read.

    Ours is left out.
    """
    sources, unreadable = [], []
    for client in _clients_with_servers():
        try:
            names = _names(_places(client, folder))
        except Refusal as refusal:
            unreadable.append(refusal)
        else:
            sources += [f"{client}:{name}" for name in names if name != SERVER]
    return sources, unreadable


def client_server(source: str, folder: Path) -> ClientServer:
    """The server that CLIENT:SERVER names, as that client would start it in the folder."""
    client, _, name = source.partition(":")
    client = client.strip().lower()
    clients = _clients_with_servers()
    if client not in clients or not name:
        raise BadInput(f"give CLIENT:SERVER, where CLIENT is one of: {', '.join(clients)}")
    return _read(client, name, _places(client, folder), str(folder))


def with_current_server(watch: Watch) -> Watch:
    """The watch as it would be once confirmed: a pinned server is read again, from the same files."""
    pin = watch.pin
    if pin is None:
        return watch
    client = pin.source.partition(":")[0]
    current = _read(client, pin.name, pin.places, pin.folder)
    return replace(watch, definition=current.definition, pin=current.pin)


def _read(client: str, name: str, places: tuple[Place, ...], folder: str) -> ClientServer:
    servers = client_named(client).part("servers")
    source = f"{client}:{name}"
    found = entries_named(name, places, servers.MEMBERS)
    if not found:
        raise _no_such_server(client, name, places)
    winning_place, _ = found[0]
    try:
        definition: Definition = servers.definition([entry for _, entry in found])
        _check(definition)
    except BadInput as fault:
        raise BadConfig(f"{source} in {winning_place.file} cannot be watched: {fault}") from None
    pin = Pin(source, name, places, tuple(servers.MEMBERS), folder, fingerprint(found))
    return ClientServer(definition.started_from(winning_place.folder or folder), pin)


def _check(definition: Definition) -> None:
    if definition.command:
        return
    if not definition.url:
        raise BadInput("it has neither a command nor an address")
    if not re.match(r"(?i)https?://|\$\{", definition.url):
        raise BadInput("its address is not http:// or https://")


def _no_such_server(client: str, name: str, places: tuple[Place, ...]) -> NotFound:
    names = _names(places)
    missing = f"{client_named(client).title} has no MCP server {one_line(name, 80)} here"
    near = near_names(name, names)
    if near:
        return NotFound(f"{missing}: did you mean {' or '.join(near)}?")
    return NotFound(f"{missing}; it has: {one_line(', '.join(names), 300) or 'none'}")


def _clients_with_servers() -> list[str]:
    return [client for client in CLIENTS if find_spec(f"cells.agent.clients.{client}.servers")]


def _places(client: str, folder: Path) -> tuple[Place, ...]:
    places = client_named(client).part("servers").places(_up_to_repository(folder))
    return tuple(place._replace(file=os.path.abspath(place.file)) for place in places)


def _names(places: tuple[Place, ...]) -> list[str]:
    return sorted({name for place in places for name in place.servers()})


def _up_to_repository(folder: Path) -> list[Path]:
    """Outside a repository, only the folder itself."""
    folders = []
    for ancestor in (folder, *folder.parents):
        folders.append(ancestor)
        if os.path.exists(ancestor / ".git"):
            return folders
    return [folder]
