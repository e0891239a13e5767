"""Gemini CLI's hook events."""

from typing import Any

from cells.agent.clients.event import Event
from cells.agent.clients.gemini import CLIENT, PREFIX
from cells.agent.clients.gemini.results import error_of, results_of
from cells.agent.context import Context
from cells.agent.tool_names import SERVER
from cells.home import Home
from cells.home.sessions import NEEDS_YOU


def handle(home: Home, members: dict[str, Any], context: Context) -> None:
    event = Event(home, CLIENT, members, context)
    session = event.session(lambda text: _say(event, text))
    match event.name:
        case "SessionStart":
            session.start(speak=False)  # context here makes a resumed session lose its first prompt
        case "BeforeAgent":
            event.prompted(session, event.text("prompt").rpartition("</hook_context>")[2].strip())
        case "BeforeTool":
            arguments = event.bound_arguments(PREFIX)
            if arguments and _is_our_server(event):
                event.reply(tool_input=arguments)
        case "AfterTool":
            session.tool_results(results_of(members))
        case "Notification" if event.text("notification_type") == "ToolPermission":
            session.mark(NEEDS_YOU)
        case "AfterAgent":
            session.stop(event.text("prompt_response"))
        case "SessionEnd":
            session.end()


def _say(event: Event, text: str) -> None:
    error = error_of(event.members)
    if error:
        # Context is dropped from a result that has an error, so we restate the error with our text.
        event.write({"decision": "deny", "reason": f"{error}\n\n{text}"})
    elif event.name == "AfterAgent":
        event.keep_going(text)
    else:
        event.add_context(text)


def _is_our_server(event: Event) -> bool:
    """A tool's name alone cannot tell: another server's name may start with ours."""
    context = event.members.get("mcp_context")
    return not isinstance(context, dict) or context.get("server_name") == SERVER
