"""Gemini CLI."""

import re
from typing import Any

from cells.agent.clients.call import Call, write
from cells.agent.clients.gemini import PREFIX
from cells.agent.tool_names import SERVER
from cells.governor import Round, ToolResult
from cells.governor.claude_output import text_of
from cells.home.sessions import NEEDS_YOU


def handle(call: Call) -> None:
    response = call.event.get("tool_response")
    response = response if isinstance(response, dict) else {"llmContent": response}

    # Context is dropped from a result that has an error, so we restate the error with our text.
    error = _error(response) if response.get("error") else ""

    def with_the_error(text: str) -> None:
        write({"decision": "deny", "reason": f"{error}\n\n{text}"})

    session = call.session("gemini", "gemini --resume", ("provider",), with_the_error if error else None)
    match call.name:
        case "SessionStart":
            session.start(speak=False)  # context here makes a resumed session lose its first prompt
        case "BeforeAgent":
            call.prompted(session, call.text("prompt").rpartition("</hook_context>")[2].strip())
        case "BeforeModel":
            session.count(Round())
        case "BeforeTool" if _is_our_server(call) and (arguments := call.bound_arguments(PREFIX)):
            call.reply(tool_input=arguments)
        case "AfterTool":
            session.tool_result(*_result(call, response))
        case "Notification" if call.text("notification_type") == "ToolPermission":
            session.mark(NEEDS_YOU)
        case "AfterAgent":
            session.stop()
        case "SessionEnd":
            session.end()


def _is_our_server(call: Call) -> bool:
    """A tool's name alone cannot tell: another server's name may start with ours."""
    context = call.event.get("mcp_context")
    return not isinstance(context, dict) or context.get("server_name") == SERVER


def _error(response: dict[str, Any]) -> str:
    error = response["error"]
    message = str(error.get("message") or error) if isinstance(error, dict) else str(error)
    return "\n".join(dict.fromkeys(filter(None, (message, text_of(response.get("llmContent"))))))


def _result(call: Call, response: dict[str, Any]) -> ToolResult:
    if response.get("error"):
        text = _error(response)
        return ToolResult(call.tool, call.arguments, text, True, stopped="cancelled by" in text[:200].lower())
    text = text_of(response.get("llmContent"))
    if call.tool != "run_shell_command":
        return ToolResult(call.tool, call.arguments, text)
    text = text.removeprefix("<untrusted_context>").removesuffix("</untrusted_context>").strip()
    # The status is among the last lines; the same words in the command's own output do not count.
    ending = re.search(
        r"(?:^|\n)(?:Exit Code: (-?\d{1,5})\n?)?(?:(?:Signal|Background PIDs|Process Group PGID): .*\n?)*\Z",
        text[-400:],
    )
    output = text[: len(text) - len(ending[0])] if ending else text
    exit_code = int(ending[1]) if ending and ending[1] else None
    output = output.removeprefix("Output: ").removeprefix("(empty)")
    timed_out = text.startswith("Command was automatically cancelled")
    stopped = text.startswith("Command was cancelled")
    return ToolResult(call.tool, call.arguments, output, bool(exit_code) or timed_out, exit_code, stopped)
