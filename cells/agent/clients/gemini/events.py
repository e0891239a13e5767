"""Gemini CLI's hook events."""

import functools
from typing import Any

from cells.agent.clients.event import STOPPED, Event
from cells.agent.clients.gemini import CLIENT, PREFIX
from cells.agent.clients.gemini.results import error_of, results_of
from cells.agent.clients.shared.begun_calls import forget_calls, keep_call
from cells.agent.clients.shared.denials import telling_denial
from cells.agent.clients.shared.transcripts import as_object, todos_in
from cells.agent.context import Context
from cells.agent.session import Session
from cells.agent.tool_names import SERVER
from cells.home import Home
from cells.home.agents import FAILED

HEADLESS_FLAGS = {"-p", "--prompt", "--acp", "--experimental-acp"}
NO_TEXT = "[no response text]"


def handle(home: Home, members: dict[str, Any], context: Context) -> None:
    event = Event(home, CLIENT, members, context)
    if event.name == "BeforeAgent":
        _begin_turn(event)
        return
    session = event.session(functools.partial(_say, event), functools.partial(_whereabouts, event))
    match event.name:
        case "SessionStart":
            session.start(speak=False)  # context here makes a resumed session lose its first prompt
        case "BeforeTool":
            _begin_call(event, session)
        case "AfterTool":
            _end_call(event, session)
        case "Notification" if event.text("notification_type") == "ToolPermission":
            from cells.agent.clients.gemini.dialogs import list_dialog

            session.seen()
            list_dialog(event, session.activity)
        case "AfterAgent":
            _end_turn(event, session)
        case "SessionEnd":
            session.end()


def _begin_turn(event: Event) -> None:
    with telling_denial(event, functools.partial(_whereabouts, event)) as session:
        event.prompted(session, event.text("prompt").rpartition("</hook_context>")[2].strip())
    forget_calls(session.activity)
    session.activity.note(transcript=event.text("transcript_path"))


def _begin_call(event: Event, session: Session) -> None:
    arguments = event.bound_arguments(PREFIX)
    # A tool's name alone cannot tell: another server's name may start with ours.
    server = as_object(event.members.get("mcp_context")).get("server_name", SERVER)
    if arguments and server == SERVER:
        event.reply(tool_input=arguments)
    session.seen()
    keep_call(session.activity, event.tool, event.arguments)


def _end_call(event: Event, session: Session) -> None:
    from cells.agent.clients.gemini.dialogs import call_ends

    must_stop = session.activity.current().stop_asked
    session.tool_results(results_of(event.members), can_speak=not must_stop)
    if must_stop:
        event.write(STOPPED)
        session.activity.interrupted("the turn was stopped")  # no AfterAgent follows
    call_ends(event, session.activity)
    if event.tool == "write_todos":
        session.activity.set_todos(todos_in(as_object(event.arguments).get("todos"), "description"))


def _end_turn(event: Event, session: Session) -> None:
    """A turn that the provider failed ends with this event too. Only the transcript has the error."""
    from cells.agent.clients.gemini.transcript import latest_notice

    agent = session.activity.current()
    if agent.outcome == FAILED:
        return  # an open console has read that error before us
    kind, words = latest_notice(event.text("transcript_path"), agent.since)
    if kind == "error":
        session.provider_error(words, gave_up=True)
    else:
        session.stop(event.text("prompt_response").removeprefix(NO_TEXT))


def _say(event: Event, text: str) -> None:
    error = error_of(event.members)
    if error:
        # Context is dropped from a result that has an error, so we restate the error with our text.
        event.write({"decision": "deny", "reason": f"{error}\n\n{text}"})
    elif event.name == "AfterAgent":
        event.keep_going(text)
    else:
        event.add_context(text)


def _whereabouts(event: Event) -> dict[str, Any]:
    return event.whereabouts(headless_flags=HEADLESS_FLAGS)
