"""Where Copilot CLI keeps its MCP servers, and how it writes them."""

import os
from pathlib import Path

from cells.agent.clients.copilot.host import users_folder
from cells.agent.clients.shared.entries import HTTP_URL_MEMBERS, definition_with_http_url
from cells.fleet import Place

MEMBERS = HTTP_URL_MEMBERS
definition = definition_with_http_url


def places(folders: list[Path]) -> list[Place]:
    project = [
        Place(str(folder / name), ("mcpServers",), str(folder))
        for folder in folders
        for name in (".mcp.json", ".github/mcp.json")
    ]
    return [*project, Place(str(users_folder(os.environ) / "mcp-config.json"), ("mcpServers",))]
