"""What an agent touches: `Session`, the tools, the MCP server, the hook, and one adapter a client."""

from cells.agent.session import Session

__all__ = ["Session"]
