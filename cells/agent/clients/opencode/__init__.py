"""OpenCode. `plugin.js` is what runs inside it."""

from cells.agent.clients.client import ANSWERS, COUNTS_PROVIDER_ERRORS, COUNTS_ROUNDS, STOPS, WAKES, Client
from cells.agent.tool_names import SERVER

PREFIX = f"{SERVER}_"

CLIENT = Client(
    name="opencode",
    title="OpenCode",
    afterwards="Restart OpenCode.",
    resume="opencode --session",
    can=frozenset({ANSWERS, WAKES, STOPS, COUNTS_ROUNDS, COUNTS_PROVIDER_ERRORS}),
    notes=("AGENTS.md",),
)
