"""Claude Code."""

from cells.agent.clients.client import Client
from cells.agent.tool_names import SERVER

PREFIX = f"mcp__{SERVER}__"

CLIENT = Client(
    name="claude",
    title="Claude Code",
    afterwards="Restart Claude Code. It uses a project's own settings only once you trust that folder.",
)
