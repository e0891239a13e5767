"""How Gemini CLI words the end of a tool call, in its hooks and in its transcripts alike."""

import json
import re
from typing import Any

from cells.agent.clients.shared.transcripts import Row, as_object, latest_rows, objects_in, text_of
from cells.governor import ToolResult

LINES_READ = 20

# The status is among the last lines. The same words in the command's own output do not count.
_SHELL_ENDING = (
    r"(?:^|\n)(?:Exit Code: (-?\d{1,5})\n?)?(?:(?:Signal|Background PIDs|Process Group PGID): .*\n?)*\Z"
)


def results_of(event: Row) -> list[tuple[str, ToolResult]]:
    """The one call that AfterTool reports. It has no id, so its key is its time and what was called."""
    if event.get("hook_event_name") != "AfterTool":
        return []
    tool, arguments = str(event.get("tool_name") or ""), event.get("tool_input")
    response = event.get("tool_response")
    if isinstance(response, dict):
        response = response.get("llmContent")
    result = read_result(tool, arguments, response, error_of(event))

    reply = _latest_reply(event)
    calls = objects_in(reply.get("toolCalls"))
    # A subagent's events look like its parent's, but its calls are not in the parent's transcript.
    if any(call.get("name") == tool for call in calls):
        result = result._replace(round=str(reply.get("id") or ""), round_size=len(calls))
    key = ""
    if event.get("timestamp"):
        key = json.dumps([event["timestamp"], tool, arguments])
    return [(key, result)]


def error_of(event: Row) -> str:
    """All that the model would be told of a call's error, or "" when it has none."""
    response = as_object(event.get("tool_response"))
    error = response.get("error")
    if not error:
        return ""
    message = str(as_object(error).get("message") or error)
    content = text_of(response.get("llmContent"))
    if content in ("", message):
        return message
    return f"{message}\n{content}"


def read_result(tool: str, arguments: Any, content: Any, error: str) -> ToolResult:
    if error:
        opening = error[:200].lower()
        stopped = "cancelled by" in opening or "[operation cancelled]" in opening
        return ToolResult(tool, arguments, error, failed=True, stopped=stopped)
    text = text_of(content).removeprefix("<untrusted_context>").removesuffix("</untrusted_context>").strip()
    if tool == "run_shell_command":
        return _shell_result(tool, arguments, text)
    return ToolResult(tool, arguments, text)


def _shell_result(tool: str, arguments: Any, text: str) -> ToolResult:
    output, exit_code = text, None
    ending = re.search(_SHELL_ENDING, text[-400:])
    if ending:
        output = text.removesuffix(ending[0])
        if ending[1]:
            exit_code = int(ending[1])
    output = output.removeprefix("Output: ").removeprefix("(empty)")
    timed_out = text.startswith("Command was automatically cancelled")
    stopped = text.startswith("Command was cancelled")
    return ToolResult(tool, arguments, output, bool(exit_code) or timed_out, exit_code, stopped)


def _latest_reply(event: Row) -> Row:
    """Gemini records a reply's calls before it runs them."""
    for row in latest_rows(event.get("transcript_path"), (b'"gemini"',), LINES_READ):
        if row.get("type") == "gemini":
            return row
    return {}
