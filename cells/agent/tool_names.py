"""Our MCP server's name and tools, for code that must not pay for importing them."""

SERVER = "celldeck"

# These touch only the home, so `connect` lets them run without a prompt.
LOCAL_TOOLS = ("deferred_questions", "nachos_memory_put", "nachos_memory_recall", "nachos_memory_remove")
TOOL_NAMES = (
    *LOCAL_TOOLS,
    "fleet_news",
    "delx_check",
    "delx_resume",
    "delx_remember",
    "delx_seal",
    "delx_close",
)

# What a hook adds to a call's arguments.
SESSION_ARGUMENT, SUBAGENT_ARGUMENT = "session", "subagent"
