"""Claude Code."""

from typing import Any

from cells.agent.clients.call import Call, as_text, handle_common
from cells.agent.clients.claude import PREFIX
from cells.agent.session import Session
from cells.governor import ToolResult
from cells.governor.claude_output import claude_result, text_of
from cells.home.sessions import IDLE, NEEDS_YOU

RESUME = "claude --resume"
NOTIFICATIONS = {"permission_prompt": NEEDS_YOU, "elicitation_dialog": NEEDS_YOU, "idle_prompt": IDLE}


def handle(call: Call) -> None:
    session = call.session("claude", RESUME)
    match call.name:
        case "PreToolUse":
            if arguments := call.bound_arguments(PREFIX):
                call.reply(updatedInput=arguments)
        case "PostToolUse":
            session.tool_result(*_success(call, call.event.get("tool_response")))
        case "PostToolUseFailure":
            stopped = bool(call.event.get("is_interrupt"))
            session.tool_result(
                *claude_result(
                    call.tool, call.arguments, call.text("error"), failed=True, interrupted=stopped
                )
            )
        case "PostToolBatch":
            _end_round(session, call.event.get("tool_calls") or ())
        case "StopFailure":
            session.provider_error(call.text("error"), gave_up=True)
        case "Notification" if state := NOTIFICATIONS.get(call.text("notification_type")):
            session.mark(state)
        case _:
            handle_common(call, session)


def _success(call: Call, response: Any) -> ToolResult:
    if isinstance(response, dict) and "stdout" in response:
        output = f"{response['stdout']}{response.get('stderr', '')}{response.get('backgroundTaskId', '')}"
        return ToolResult(call.tool, call.arguments, output, stopped=bool(response.get("interrupted")))
    return ToolResult(call.tool, call.arguments, as_text(response))


def _end_round(session: Session, calls: Any) -> None:
    # An unknown tool, wrong arguments and an edit that does not apply fire no hook of their own.
    for made in calls:
        if (text := text_of(made.get("tool_response"))).startswith("<tool_use_error>"):
            session.count(
                claude_result(str(made.get("tool_name")), made.get("tool_input"), text, failed=True)
            )
    session.round(remind=False)
