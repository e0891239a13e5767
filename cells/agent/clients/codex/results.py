"""How Codex tells the end of a tool call. Its hooks say neither what failed nor in which round."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from cells.agent.clients.codex import scripts
from cells.agent.clients.shared.transcripts import Row, as_object, latest_rows, parsed, text_of
from cells.governor import ToolResult

CALLS = ("function_call", "custom_tool_call")
OUTPUTS = ("function_call_output", "custom_tool_call_output")
# How Codex begins its refusal of a call that it never starts.
REFUSALS = ("apply_patch verification failed", "unsupported call", "failed to parse function arguments")
# A hook's name for one of Codex's own tools starts with its namespace, and nothing parts the two.
NAMESPACES = ("collaboration", "multi_agent_v1", "message_user", "clock", "goals")
LINES_READ = 200

_CLUES = (b'"item_completed"', b'"call_id"', b'"task_started"')


@dataclass
class Reply:
    """The calls of one model reply, and what the transcript has of their ends. Each is by call id."""

    calls: dict[str, Row] = field(default_factory=dict)
    items: dict[str, Row] = field(default_factory=dict)
    outputs: dict[str, str] = field(default_factory=dict)

    def place(self, result: ToolResult) -> ToolResult:
        # The calls are gathered latest first, so the last one is the reply's first.
        size = sum(len(scripts.tools_in(scripts.script_of(call))) or 1 for call in self.calls.values())
        return result._replace(round=next(reversed(self.calls), ""), round_size=size)


def results_of(event: Row) -> list[tuple[str, ToolResult]]:
    """The failed calls that fired no hook, then the event's own call. Each has its id as its key.

    A call that fired no hook comes again at later events, and is known by its key.
    """
    own_id = ""
    if event.get("hook_event_name") == "PostToolUse":
        own_id = str(event.get("tool_use_id") or "")
    replies = _latest_replies(event)
    results = []
    for reply in reversed(replies):
        results += [(key, reply.place(result)) for key, result in _silent_failures(reply) if key != own_id]
    if event.get("hook_event_name") == "PostToolUse":
        item = next((reply.items[own_id] for reply in replies if own_id in reply.items), {})
        tool = str(event.get("tool_name") or "")
        tool = tool.removeprefix(next(filter(tool.startswith, NAMESPACES), ""))
        result = read_result(tool, event.get("tool_input"), event.get("tool_response"), item)
        results.append((own_id, replies[0].place(result)))
    return results


def read_result(tool: str, arguments: Any, response: Any, item: Row) -> ToolResult:
    """`item` is the transcript's record of the finished call, or empty."""
    exit_code = None
    if type(item.get("exit_code")) is int:
        exit_code = item["exit_code"]
    failed = bool(exit_code or item.get("status") == "failed" or as_object(response).get("isError"))
    text = text_of(as_object(response).get("content") or response)
    return ToolResult(tool, arguments, text, failed, exit_code, stopped=item.get("status") == "declined")


def read_mcp_item(item: Row) -> ToolResult:
    response = as_object(item.get("error")).get("message") or item.get("error") or item.get("result")
    return read_result(
        f"mcp__{item.get('server')}__{item.get('tool')}", item.get("arguments"), response, item
    )


def read_call(call: Row) -> tuple[str, Any]:
    """A transcript's call as a hook would name it: its tool and its arguments."""
    tool = str(call.get("name") or "")
    if scripts.script_of(call):
        return scripts.first_call(scripts.script_of(call))
    if call.get("type") == "custom_tool_call":
        return tool, {"command": call.get("input")}
    arguments = parsed(call.get("arguments"))
    if call.get("namespace") in NAMESPACES:
        return tool, arguments
    if tool not in ("exec_command", "shell_command", "shell"):
        return "__".join(filter(None, (text_of(call.get("namespace")), tool))), arguments
    command = as_object(arguments).get("cmd") or as_object(arguments).get("command")
    if isinstance(command, str) and command.startswith("apply_patch <<"):
        return "apply_patch", {"command": command}
    return "Bash", {"command": command}


def refusal_in(output: str, items: Iterable[Row]) -> str:
    """Why a call failed with no hook to tell of it. A script that throws for a call that did fail adds nothing."""
    if output.startswith(REFUSALS):
        return output
    error = scripts.error_in(output)
    if any(item.get("status") in ("failed", "declined") for item in items) or "rejected by user" in error:
        return ""
    return error


def _latest_replies(event: Row) -> list[Reply]:
    """This turn's latest replies, latest first, back to one that fired a hook of its own.

    The transcript has a reply's calls, then their ends. So, read backwards, an output that comes after
    a call belongs to the reply before.
    """
    replies = [Reply()]
    for row in latest_rows(event.get("transcript_path"), _CLUES, LINES_READ):
        payload = as_object(row.get("payload"))
        kind, call_id = payload.get("type"), str(payload.get("call_id"))
        if kind == "task_started":
            break
        if kind in OUTPUTS and replies[-1].calls:
            if len(replies) > 1 and _fired_a_hook(replies[-1]):
                break
            replies.append(Reply())
        if kind in CALLS:
            replies[-1].calls[call_id] = payload
        elif kind in OUTPUTS:
            replies[-1].outputs[call_id] = text_of(payload.get("output"))
        elif kind == "item_completed":
            item = as_object(payload.get("item"))
            replies[-1].items[str(item.get("id"))] = item
    return replies


def _fired_a_hook(reply: Reply) -> bool:
    return any(item.get("type") == "CommandExecution" for item in reply.items.values())


def _silent_failures(reply: Reply) -> list[tuple[str, ToolResult]]:
    """An MCP call that fails, and a call that Codex refuses, fire no hook."""
    failures = []
    for call_id, item in reversed(reply.items.items()):
        if item.get("type") == "McpToolCall" and item.get("status") == "failed":
            failures.append((call_id, read_mcp_item(item)))
    for call_id, output in reversed(reply.outputs.items()):
        refusal = refusal_in(output, reply.items.values())
        if refusal and call_id in reply.calls:
            tool, arguments = read_call(reply.calls[call_id])
            failures.append((call_id, ToolResult(tool, arguments, refusal, failed=True)))
    return failures
