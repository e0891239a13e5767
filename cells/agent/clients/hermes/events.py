"""The events that our plugin passes on from Hermes."""

from typing import Any

from cells.agent.cells import Cells
from cells.agent.clients.hermes import CLIENT, PREFIX
from cells.agent.clients.hermes.results import can_carry_text, is_typed, is_untrusted, result_of
from cells.agent.clients.shared.plugged.event import (
    PluginEvent,
    close_dialog,
    end_subagent,
    finish_turn,
)
from cells.agent.clients.shared.transcripts import as_object, objects_in, parsed, text_of
from cells.agent.context import Context
from cells.agent.session import Session
from cells.home import Home
from cells.home.sessions import NEEDS_YOU


def handle(home: Home, members: dict[str, Any], context: Context) -> None:
    event = PluginEvent(home, CLIENT, members, context)
    session = event.plugged_session()
    match event.name:
        case "prompt":
            _begin_turn(event, session)
        case "call":
            event.call_begins(session, PREFIX)
        case "result":
            _end_call(event, session)
        case "error":
            session.provider_error(event.text("error"))
        case "compacted":
            session.compacted()
        case "dialog":
            from cells.agent.clients.hermes.dialogs import request_of

            event.list_dialog(session, request_of(members), event.text("dialog"))
        case "dialog closed":
            close_dialog(session, event.text("dialog"))
        case "idle":
            _end_turn(event, session)
        case "end":
            session.end()


def _begin_turn(event: PluginEvent, session: Session) -> None:
    if session.agent:
        session.activity.subagent_started("")
        return
    message = event.members.get("prompt")
    if isinstance(message, list):  # it has images too
        message = [part for part in objects_in(message) if part.get("type") == "text"]
    prompt = text_of(message)
    event.prompted(session, prompt, typed=is_typed(prompt))


def _end_call(event: PluginEvent, session: Session) -> None:
    result = result_of(event.members)._replace(
        round=event.text("round"), round_size=event.number("round_size")
    )
    can_speak = can_carry_text(event.members)
    if can_speak and is_untrusted(event.members):
        # The packet only informs, but the model would be told not to follow an answer. That waits.
        can_speak = not Cells(event.home).has_answers_for(session.id)
    session.tool_results([(f"{result.round} {event.text('call')}", result)], can_speak=can_speak)
    event.calls_ended(session, event.number("tokens"))
    if event.tool == "todo" and not result.failed:
        todos = objects_in(as_object(parsed(event.text("result"))).get("todos"))
        session.activity.set_todos(
            {str(todo.get("id")): (str(todo.get("status")), str(todo.get("content"))) for todo in todos}
        )


def _end_turn(event: PluginEvent, session: Session) -> None:
    if session.agent:
        end_subagent(session)
        return
    event.calls_ended(session, event.number("tokens"))
    if event.members.get("interrupted"):
        session.activity.interrupted()
    elif event.text("error"):
        session.mark(NEEDS_YOU)
        session.activity.turn_ended(event.text("error"), failed=True)  # it has been counted already
    else:
        finish_turn(session, event.text("message"))
