"""Qwen Code."""

from cells.agent.clients.client import ANSWERS, COUNTS_PROVIDER_ERRORS, COUNTS_ROUNDS, STOPS, WAKES, Client
from cells.agent.tool_names import SERVER

PREFIX = f"mcp__{SERVER}__"
SHELL = "run_shell_command"

CLIENT = Client(
    name="qwen",
    title="Qwen Code",
    afterwards="Restart Qwen Code. It asks you to approve a project's own hooks and servers.",
    resume="qwen --resume",
    can=frozenset({ANSWERS, WAKES, STOPS, COUNTS_ROUNDS, COUNTS_PROVIDER_ERRORS}),
    notes=("QWEN.md", "AGENTS.md"),
)
