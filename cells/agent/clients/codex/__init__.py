"""Codex."""

from cells.agent.clients.client import COUNTS_ROUNDS, Client
from cells.agent.tool_names import SERVER

PREFIX = f"mcp__{SERVER}__"

CLIENT = Client(
    name="codex",
    title="Codex",
    afterwards="Restart Codex, then trust the new hooks with /hooks: until then it skips them in silence.",
    resume="codex resume",
    can=frozenset({COUNTS_ROUNDS}),
    notes=("AGENTS.md",),
)
