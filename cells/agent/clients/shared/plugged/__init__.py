"""What the clients that take a plugin have in common. This package is no client itself.

A plugin runs the relay for each event, and reads one JSON object back, which may have `context` for the
model or `arguments` for a call. It also keeps a `listener` running, through which it takes orders.
"""

# Facts in an agent's record. All but the first are kept for each subagent too: see `fact_of`.
LISTENER, TOOL, TOOL_SINCE, TOKENS = "listener", "tool", "tool since", "tokens"
# In a request's route: the plugin's own name for the dialog.
DIALOG = "dialog"


def fact_of(subagent: str, name: str) -> str:
    return f"{name} {subagent}".rstrip()
