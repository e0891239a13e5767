"""Hermes Agent. The package `plugin` is what runs inside it, and nothing of ours imports that."""

from cells.agent.clients.client import ANSWERS, COUNTS_PROVIDER_ERRORS, COUNTS_ROUNDS, STOPS, WAKES, Client
from cells.agent.tool_names import SERVER

PREFIX = f"mcp__{SERVER}__"

CLIENT = Client(
    name="hermes",
    title="Hermes Agent",
    afterwards="Restart Hermes. Our tools need its MCP support, which pip installs as hermes-agent[mcp].",
    resume="hermes --resume",
    can=frozenset({ANSWERS, WAKES, STOPS, COUNTS_ROUNDS, COUNTS_PROVIDER_ERRORS}),
    notes=("AGENTS.md",),
)
