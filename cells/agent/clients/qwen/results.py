"""How Qwen Code words the end of a tool call, in its hooks and in its transcripts alike."""

import re
from typing import Any

from cells.agent.clients.qwen import SHELL
from cells.agent.clients.shared.transcripts import Row, as_object, objects_in, text_of
from cells.governor import ToolResult

# How we begin a denial. It comes back as the call's error, and is no failure of the agent's.
REFUSED = "The operator denied this call."
SHELL_OUTPUT = "Output (stdout and stderr combined): "
SHELL_ENDING = "\nExecution Error: "


def results_of(event: Row) -> list[tuple[str, ToolResult]]:
    """Each call of a PostToolBatch, with a key. Some providers use a call's id again, so it has the time too."""
    calls = objects_in(event.get("tool_calls"))
    round_id = f"{event.get('timestamp')} {event.get('agent_id', '')}"
    results = []
    for position, call in enumerate(calls):
        parts = as_object(call.get("tool_response")).get("response_parts")
        result = read_result(
            str(call.get("tool_name") or ""), call.get("tool_input"), parts, call.get("status")
        )
        results.append((f"{round_id} {position}", result._replace(round=round_id, round_size=len(calls))))
    return results


def read_result(tool: str, arguments: Any, parts: Any, status: Any) -> ToolResult:
    response: Row = {}
    for part in objects_in(parts):
        response |= as_object(as_object(part.get("functionResponse")).get("response"))
    text = text_of(response.get("error") or response.get("output"))
    stopped = status == "cancelled" or (status == "error" and text.startswith(REFUSED))
    failed = stopped or status == "error"
    exit_code = None
    if tool == SHELL:
        text, exit_code = _output_and_status(text)
    return ToolResult(tool, arguments, text, failed, exit_code if failed else None, stopped)


def _output_and_status(text: str) -> tuple[str, int | None]:
    """The status is in the last lines. The same words in the command's own output do not count."""
    framed, has_ending, ending = text.rpartition(SHELL_ENDING)
    status = re.search(r"\nExit Code: (-?\d{1,5})\n", ending)
    if not has_ending:
        return text, None
    output = framed.split(SHELL_OUTPUT, 1)[-1].removeprefix("(empty)")
    return output, int(status[1]) if status else None
