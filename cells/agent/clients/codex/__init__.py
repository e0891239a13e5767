"""Codex."""

from cells.agent.clients.client import ANSWERS, COUNTS_PROVIDER_ERRORS, COUNTS_ROUNDS, STOPS, WAKES, Client
from cells.agent.tool_names import SERVER

PREFIX = f"mcp__{SERVER}__"
ASKING_TOOL = "request_user_input_async"  # asks the user, and returns at once
DENIED = "The operator denied"  # how we start the message that has a denial's words

CLIENT = Client(
    name="codex",
    title="Codex",
    afterwards="Restart Codex, then trust the new hooks with /hooks: until then it skips them in silence.",
    resume="codex resume",
    can=frozenset({ANSWERS, WAKES, STOPS, COUNTS_ROUNDS, COUNTS_PROVIDER_ERRORS}),
    notes=("AGENTS.md",),
    # Its daemon outlives the terminals, and keeps one server of ours for all its sessions.
    to_restart="Once its turns have ended: codex app-server daemon restart",
)
