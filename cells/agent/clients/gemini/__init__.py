"""Gemini CLI."""

from cells.agent.clients.client import ANSWERS, COUNTS_ROUNDS, STOPS, WAKES, Client
from cells.agent.tool_names import SERVER

PREFIX = f"mcp_{SERVER}_"

# Facts in an agent's record: the calls that have begun, and a denial's words that the model has yet to read.
CALLS, DENIAL = "calls", "denial"
# In a request's route: its dialog has been seen on the screen.
SHOWN = "shown"

CLIENT = Client(
    name="gemini",
    title="Gemini CLI",
    afterwards="Restart Gemini CLI. It runs hooks and MCP servers only in a folder that you trust.",
    resume="gemini --resume",
    can=frozenset({ANSWERS, WAKES, STOPS, COUNTS_ROUNDS}),
    notes=("GEMINI.md",),
)
