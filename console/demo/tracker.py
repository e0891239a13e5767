"""A made-up issue tracker, as an MCP server on loopback."""

import threading
from typing import Any

from mcp.server import MCPServer
from mcp.types import ToolAnnotations

from cells.agent import listen, serve_http

TITLES = (
    "Export times out on large accounts",
    "Typo on the pricing page",
    "Login loops after a password reset",
    "Webhook retries never stop",
    "Dark theme hides the save button",
    "Search ignores accents",
)


class Tracker:
    def __init__(self) -> None:
        self.issues: list[dict[str, Any]] = []
        server = MCPServer("demo tracker", log_level="ERROR")
        server.add_tool(self.list_issues, annotations=ToolAnnotations(read_only_hint=True))
        listener = listen("127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        threading.Thread(
            target=serve_http, args=(server.streamable_http_app(), listener), daemon=True
        ).start()

    def list_issues(self) -> dict[str, Any]:
        """The open issues."""
        return {"issues": self.issues}

    def file_issue(self) -> None:
        self.issues.append({"id": 101 + len(self.issues), "title": TITLES[len(self.issues) % len(TITLES)]})
