"""Codex's hook events."""

from typing import Any

from cells.agent.clients.codex import CLIENT, PREFIX
from cells.agent.clients.codex.results import results_of
from cells.agent.clients.event import Event, handle_common
from cells.agent.context import Context
from cells.home import Home
from cells.home.sessions import NEEDS_YOU


def handle(home: Home, members: dict[str, Any], context: Context) -> None:
    event = Event(home, CLIENT, members, context)
    session = event.session(event.keep_going if event.name == "Stop" else event.add_context)
    match event.name:
        case "PreToolUse":
            arguments = event.bound_arguments(PREFIX)
            if arguments:
                event.reply(
                    permissionDecision="allow", updatedInput=arguments
                )  # it drops one without the other
        case "PostToolUse":
            session.tool_results(results_of(members))
        case "PermissionRequest":
            session.mark(NEEDS_YOU)
        case "Stop":
            session.tool_results(results_of(members), can_speak=False)
            session.stop(event.text("last_assistant_message"))
        case _:
            handle_common(event, session)
