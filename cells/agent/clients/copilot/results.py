"""How Copilot CLI words the end of a tool call, in its hooks and in its transcripts alike."""

import json
import re
from typing import Any

from cells.agent.clients.shared.transcripts import Row, as_object, text_of
from cells.governor import ToolResult

# Its hooks give these tools Claude Code's names.
HOOK_NAMES = {
    "bash": "Bash",
    "view": "Read",
    "create": "Write",
    "edit": "Edit",
    "grep": "Grep",
    "glob": "Glob",
    "task": "Agent",
    "ask_user": "AskUserQuestion",
}
REJECTED = "The user rejected this tool call"
# A command that fails is a success of the tool. The same words in the command's own output do not count.
_SHELL_ENDING = r"\n?<shellId: \S+ completed with exit code (-?\d{1,5})>\s*\Z"


def results_of(event: Row, round: str, round_size: int) -> list[tuple[str, ToolResult]]:
    """The one call that the event reports. It has no id, so its key is its time and what was called."""
    tool, arguments = str(event.get("tool_name") or ""), event.get("tool_input")
    if event.get("hook_event_name") == "PostToolUseFailure":
        result = read_result(tool, arguments, event.get("error"), failed=True)
    else:
        text = as_object(event.get("tool_result")).get("text_result_for_llm")
        result = read_result(tool, arguments, text, failed=False)
    in_round = result._replace(round=round, round_size=round_size)
    return [(json.dumps([event.get("timestamp"), tool, arguments]), in_round)]


def read_result(tool: str, arguments: Any, content: Any, *, failed: bool) -> ToolResult:
    text = text_of(content)
    if failed:
        return ToolResult(tool, arguments, text, failed=True, stopped=text.startswith(REJECTED))
    ending = re.search(_SHELL_ENDING, text[-200:])
    if not ending or not tool.lower().endswith(("bash", "powershell")):
        return ToolResult(tool, arguments, text)
    exit_code = int(ending[1])
    return ToolResult(tool, arguments, text.removesuffix(ending[0]), bool(exit_code), exit_code or None)
