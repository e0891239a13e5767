"""Gemini CLI."""

from cells.agent.clients.client import ANSWERS, COUNTS_ROUNDS, STOPS, WAKES, Client
from cells.agent.tool_names import SERVER

PREFIX = f"mcp_{SERVER}_"

CLIENT = Client(
    name="gemini",
    title="Gemini CLI",
    afterwards="Restart Gemini CLI. It runs hooks and MCP servers only in a folder that you trust.",
    resume="gemini --resume",
    can=frozenset({ANSWERS, WAKES, STOPS, COUNTS_ROUNDS}),
    notes=("GEMINI.md",),
)
