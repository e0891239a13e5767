"""Where Hermes keeps its MCP servers, and how it writes them."""

from pathlib import Path

from cells.agent.clients.hermes.install import config_path
from cells.agent.clients.shared.entries import usual_definition
from cells.fleet import Definition, Entry, Place, with_references

MEMBERS = ("command", "args", "env", "url", "headers", "transport")
VARIABLE = r"\$\{(?:env:)?(?P<name>\w+)\}"


def places(folders: list[Path]) -> list[Place]:
    return [Place(str(config_path()), ("mcp_servers",))]


def definition(entries: list[Entry]) -> Definition:
    entry = entries[0]
    written = usual_definition(entry, sse=entry.get("transport") == "sse")
    return written.rewritten(lambda text: with_references(text, VARIABLE))
