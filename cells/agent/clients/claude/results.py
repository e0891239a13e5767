"""How Claude Code words the end of a tool call, in its hooks and in its transcripts alike."""

import re
from typing import Any

from cells.agent.clients.shared.transcripts import Row, objects_in, text_of
from cells.governor import ToolResult

ERROR_START, ERROR_END = "<tool_use_error>", "</tool_use_error>"
STOPPED = (
    "The user doesn't want to",
    "[Request interrupted",
    "User rejected",
    "Permission to use",
    "Permission for this",
    "Interrupted by user",
    "Claude requested permissions",
)
CANCELLED = ("Sibling tool call errored", "Cancelled: parallel tool call")
NO_OUTPUT = "(Bash completed with no output)"
SHELLS = ("Bash", "PowerShell")

_EXIT_STATUS = r"(?:Error: )?Exit code (\d{1,5})(?:\n|\Z)"
# How its own tools, other than the shell, begin an error.
_TOOL_ERROR = r"""(?x)
      (?:File|Path|Directory)\ (?:does\ not\ exist|has\ been\ unexpectedly|content\ \()
    | E[A-Z]{3,11}:\  | Error\b | Request\ failed | Unable\ to\ | Ripgrep\ search\ timed\ out
    | (?:connect|getaddrinfo)\ E[A-Z]+ | timeout\ of\ \d+ms
"""


def results_of(event: Row) -> list[tuple[str, ToolResult]]:
    """Each call of a round, with its id as its key.

    PostToolBatch does not say which calls failed, and the transcript is not yet written when it fires.
    So a failure is known by its wording.
    """
    calls = objects_in(event.get("tool_calls"))
    results = []
    for call in calls:
        tool, response = str(call.get("tool_name") or ""), call.get("tool_response")
        result = read_result(tool, call.get("tool_input"), response, failed=_has_failed(tool, response))
        in_round = result._replace(round=_id_of(calls[0]), round_size=len(calls))
        results.append((_id_of(call), in_round))
    return results


def read_result(tool: str, arguments: Any, content: Any, *, failed: bool) -> ToolResult:
    text = text_of(content)
    if not failed:
        return ToolResult(tool, arguments, text.removeprefix(NO_OUTPUT))
    exit_code = None
    status = re.match(_EXIT_STATUS, text)
    if status:
        exit_code = int(status[1])
        text = text[status.end() :]
    text = text.removeprefix(ERROR_START).removesuffix(ERROR_END)
    stopped = text.startswith(STOPPED) or "[Request interrupted by user" in text[-100:]
    return ToolResult(tool, arguments, text, True, exit_code, stopped, not_run=text.startswith(CANCELLED))


def _id_of(call: Row) -> str:
    return str(call.get("tool_use_id") or "")


def _has_failed(tool: str, response: Any) -> bool:
    if not isinstance(response, str):
        return False  # an error is never a list of blocks
    if response.startswith((ERROR_START, "PreToolUse:", *STOPPED, *CANCELLED)):
        return True
    if tool in SHELLS:
        status = re.match(_EXIT_STATUS, response)
        return status is not None and int(status[1]) != 0
    if tool.startswith("mcp__"):
        # A success is blocks, JSON, or Claude Code's own remark that the output was empty or saved.
        return bool(response) and not response.startswith(("{", "[", "(", "<persisted-output>"))
    return re.match(_TOOL_ERROR, response) is not None
