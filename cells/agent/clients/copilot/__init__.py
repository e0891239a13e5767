"""GitHub Copilot CLI."""

from cells.agent.clients.client import ANSWERS, COUNTS_PROVIDER_ERRORS, COUNTS_ROUNDS, STOPS, WAKES, Client
from cells.agent.tool_names import SERVER

PREFIX = f"{SERVER}-"
# The tools whose call is itself a dialog, as its hooks name them.
ASK_TOOL, PLAN_TOOL = "AskUserQuestion", "exit_plan_mode"

CLIENT = Client(
    name="copilot",
    title="Copilot CLI",
    afterwards="Restart Copilot CLI. It uses a project's own hooks and servers only once you trust that folder. "
    "It asks before it first uses each of our tools, unless you start it with --allow-tool celldeck.",
    resume="copilot --resume",
    can=frozenset({ANSWERS, WAKES, STOPS, COUNTS_ROUNDS, COUNTS_PROVIDER_ERRORS}),
    notes=("AGENTS.md", "CLAUDE.md", "GEMINI.md"),
)
