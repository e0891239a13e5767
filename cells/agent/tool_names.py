"""Our MCP server's name and tools, for code that must not pay for importing them."""

SERVER = "celldeck"

# These touch only the home, so `connect` lets them run without a prompt.
LOCAL_TOOLS = ("deferred_questions", "nachos_memory_put", "nachos_memory_recall", "nachos_memory_remove")
# These touch only the home in local mode: see preallowed.py.
DELX_HOME_TOOLS = ("delx_resume", "delx_remember", "delx_seal", "delx_close")
TOOL_NAMES = (
    *LOCAL_TOOLS,
    "fleet_news",
    "delx_check",
    *DELX_HOME_TOOLS,
)

# What a hook adds to a call's arguments.
SESSION_ARGUMENT, SUBAGENT_ARGUMENT = "session", "subagent"
