"""How Hermes words a prompt, and the end of a tool call: nearly always as the text of a JSON object."""

from cells.agent.clients.shared.transcripts import Row, as_object, parsed, text_of
from cells.governor import ToolResult

# Hermes wraps these tools' results in a warning that tells the model to follow nothing in them.
UNTRUSTED_TOOLS = ("mcp_", "browser_", "web_extract", "web_search")
# It moves a much longer result to a file, and shows the model only its start.
LONGEST_CARRIER = 60_000
# Hermes submits these as prompts, though no person typed them.
UNTYPED = (
    "[ASYNC DELEGATION",
    "[IMPORTANT: Background process",
    "[IMPORTANT: Watch",
    "[CONTEXT COMPACTION",
    "[Continuing toward your standing goal",
)


def is_typed(prompt: str) -> bool:
    return not prompt.lstrip().startswith(UNTYPED)


def result_of(event: Row) -> ToolResult:
    tool, arguments, text = str(event.get("tool_name")), event.get("tool_input"), text_of(event.get("result"))
    members = as_object(parsed(text))
    error, exit_code = text_of(members.get("error") or None), members.get("exit_code")
    if type(exit_code) is not int:
        failed = bool(error) or members.get("success") is False
        return ToolResult(tool, arguments, error or text, failed)
    output = f"{text_of(members.get('output'))}\n{error}".strip()
    stopped = "User denied" in error or output.endswith("[Command interrupted]")
    return ToolResult(tool, arguments, output, exit_code != 0, exit_code, stopped)


def can_carry_text(event: Row) -> bool:
    """The plugin adds our text as a member. Hermes would no longer understand a result with text after it."""
    text = event.get("result")
    return isinstance(text, str) and len(text) <= LONGEST_CARRIER and isinstance(parsed(text), dict)


def is_untrusted(event: Row) -> bool:
    return str(event.get("tool_name")).startswith(UNTRUSTED_TOOLS)
