"""Where Qwen Code keeps its MCP servers. It writes them as Gemini CLI does."""

import os
from pathlib import Path

from cells.agent.clients.qwen.host import users_folder
from cells.agent.clients.shared.entries import HTTP_URL_MEMBERS, definition_with_http_url
from cells.fleet import Place

MEMBERS = HTTP_URL_MEMBERS
definition = definition_with_http_url


def places(folders: list[Path]) -> list[Place]:
    project = [Place(str(folder / ".qwen/settings.json"), ("mcpServers",), str(folder)) for folder in folders]
    return [*project, Place(str(users_folder(os.environ) / "settings.json"), ("mcpServers",))]
