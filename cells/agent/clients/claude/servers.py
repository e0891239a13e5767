"""Where Claude Code keeps its MCP servers, and how it writes them."""

import os
from pathlib import Path

from cells.agent.clients.shared.entries import usual_definition
from cells.fleet import Definition, Entry, Place, with_references
from cells.home import BadInput

MEMBERS = ("type", "command", "args", "env", "url", "headers", "headersHelper")
VARIABLE = r"\$\{(?P<name>\w+)(?::-(?P<default>[^}]*))?\}"  # a bare $NAME is only text


def places(folders: list[Path]) -> list[Place]:
    """Its local scope, its project scope, then its user scope."""
    user_file = str(Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json")
    local = [Place(user_file, ("projects", str(folder), "mcpServers"), str(folder)) for folder in folders]
    project = [Place(str(folder / ".mcp.json"), ("mcpServers",), str(folder)) for folder in folders]
    return [*local, *project, Place(user_file, ("mcpServers",))]


def definition(entries: list[Entry]) -> Definition:
    entry = entries[0]
    if "headersHelper" in entry:
        raise BadInput("its headers come from a helper program: use --server with --token-file")
    written = usual_definition(entry, sse=entry.get("type") == "sse")
    return written.rewritten(lambda text: with_references(text, VARIABLE))
