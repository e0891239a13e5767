"""How OpenCode words a prompt and the end of a tool call: as parts of a message."""

from collections import Counter

from cells.agent.clients.shared.transcripts import Row, as_object, objects_in, text_of
from cells.governor import ToolResult

STOPPED_BY_USER = (
    "The user rejected permission",
    "The user dismissed this question",
    "Tool execution aborted",
)
NO_OUTPUT = "(no output)"


def typed_in(parts: list[Row]) -> str:
    """What a person typed. A synthetic part is a file that was named with @, a task's result, or ours."""
    typed = [part for part in parts if part.get("type") == "text" and not part.get("synthetic")]
    return text_of(typed)


def results_of(event: Row) -> list[tuple[str, ToolResult]]:
    parts = objects_in(event.get("calls"))
    sizes = Counter(str(part.get("messageID")) for part in parts)
    results = []
    for part in parts:
        reply = str(part.get("messageID"))
        results.append((str(part.get("id")), _result(part)._replace(round=reply, round_size=sizes[reply])))
    return results


def _result(part: Row) -> ToolResult:
    tool, state = str(part.get("tool")), as_object(part.get("state"))
    arguments, output = state.get("input"), text_of(state.get("output"))
    if state.get("status") == "error":
        error = text_of(state.get("error"))
        return ToolResult(tool, arguments, error, failed=True, stopped=error.startswith(STOPPED_BY_USER))
    if tool == "invalid":  # it stands in for a tool that does not exist, or whose arguments were not JSON
        return ToolResult(str(as_object(arguments).get("tool") or tool), None, output, failed=True)
    metadata = as_object(state.get("metadata"))
    if tool != "bash" or "exit" not in metadata:
        return ToolResult(tool, arguments, output)
    exit_code = metadata["exit"]
    if type(exit_code) is not int:  # it timed out, or was aborted
        stopped = "User aborted the command" in output[-200:]
        return ToolResult(tool, arguments, output, failed=True, stopped=stopped)
    return ToolResult(tool, arguments, output.removeprefix(NO_OUTPUT), exit_code != 0, exit_code)
