"""Claude Code."""

from cells.agent.clients.client import ANSWERS, COUNTS_PROVIDER_ERRORS, COUNTS_ROUNDS, STOPS, WAKES, Client
from cells.agent.tool_names import SERVER

PREFIX = f"mcp__{SERVER}__"
# A key cannot carry the words of a denial, so they wait under this fact for that subagent's next event.
DENIAL = "denial"

CLIENT = Client(
    name="claude",
    title="Claude Code",
    afterwards="Restart Claude Code. It uses a project's own settings only once you trust that folder.",
    resume="claude --resume",
    can=frozenset({ANSWERS, WAKES, STOPS, COUNTS_ROUNDS, COUNTS_PROVIDER_ERRORS}),
    notes=("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"),
    notes_folder="memory",
)
