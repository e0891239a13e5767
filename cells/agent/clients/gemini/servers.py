"""Where Gemini CLI keeps its MCP servers, and how it writes them."""

import os
from pathlib import Path

from cells.agent.clients.shared.entries import HTTP_URL_MEMBERS, definition_with_http_url
from cells.fleet import Place

MEMBERS = HTTP_URL_MEMBERS
definition = definition_with_http_url
SETTINGS = ".gemini/settings.json"


def places(folders: list[Path]) -> list[Place]:
    user = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home())
    project = [Place(str(folder / SETTINGS), ("mcpServers",), str(folder)) for folder in folders]
    return [*project, Place(str(user / SETTINGS), ("mcpServers",))]
