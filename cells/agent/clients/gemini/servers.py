"""Where Gemini CLI keeps its MCP servers, and how it writes them."""

import os
from pathlib import Path

from cells.agent.clients.entries import command_of, table_of, text_of
from cells.fleet import Definition, Entry, Place, with_references

MEMBERS = ("type", "command", "args", "env", "cwd", "url", "httpUrl", "headers")
SETTINGS = ".gemini/settings.json"


def places(folders: list[Path]) -> list[Place]:
    user = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home())
    project = [Place(str(folder / SETTINGS), ("mcpServers",), str(folder)) for folder in folders]
    return [*project, Place(str(user / SETTINGS), ("mcpServers",))]


def definition(entries: list[Entry]) -> Definition:
    entry = entries[0]
    written = Definition(
        command=command_of(entry),
        variables=table_of(entry, "env"),
        folder=text_of(entry, "cwd"),
        url=text_of(entry, "httpUrl") or text_of(entry, "url"),
        headers=table_of(entry, "headers"),
        sse=entry.get("type") == "sse" and "httpUrl" not in entry,
    )
    return written.rewritten(with_references)
