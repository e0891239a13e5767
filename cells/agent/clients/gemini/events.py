"""Gemini CLI's hook events."""

import functools
from typing import Any

from cells.agent.clients.event import Event
from cells.agent.clients.gemini import CALLS, CLIENT, DENIAL, PREFIX
from cells.agent.clients.gemini.results import error_of, results_of
from cells.agent.clients.transcripts import as_object, objects_in
from cells.agent.context import Context
from cells.agent.session import Session
from cells.agent.tool_names import SERVER
from cells.home import Home

HEADLESS_FLAGS = {"-p", "--prompt", "--acp", "--experimental-acp"}
STOPPED = {"continue": False, "stopReason": "Stopped by the operator, in celldeck"}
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
    """One reply carries all that the model is told, so the words of a denial are joined to the rest."""
    told: list[str] = []

    def say(text: str) -> None:
        denial = session.activity.current().facts.get(DENIAL, "")
        event.add_context(f"{text}\n\n{denial}".strip())
        told.append(text)

    session = event.session(say, functools.partial(_whereabouts, event))
    event.prompted(session, event.text("prompt").rpartition("</hook_context>")[2].strip())
    if not told and DENIAL in session.activity.current().facts:
        say("")
    session.activity.note_facts(**{DENIAL: "", CALLS: ""})
    session.activity.note(transcript=event.text("transcript_path"))


def _begin_call(event: Event, session: Session) -> None:
    from cells.agent.clients.gemini.dialogs import call_begins

    arguments = event.bound_arguments(PREFIX)
    # A tool's name alone cannot tell: another server's name may start with ours.
    server = as_object(event.members.get("mcp_context")).get("server_name", SERVER)
    if arguments and server == SERVER:
        event.reply(tool_input=arguments)
    session.seen()
    call_begins(event, session.activity)


def _end_call(event: Event, session: Session) -> None:
    from cells.agent.clients.gemini.dialogs import call_ends

    must_stop = session.activity.current().stop_asked
    session.tool_results(results_of(event.members), can_speak=not must_stop)
    if must_stop:
        event.write(STOPPED)
        session.activity.interrupted("the turn was stopped")  # no AfterAgent follows
    call_ends(event, session.activity)
    if event.tool == "write_todos":
        listed = enumerate(objects_in(as_object(event.arguments).get("todos")))
        todos = {
            str(number): (str(todo.get("status")), str(todo.get("description"))) for number, todo in listed
        }
        session.activity.set_todos(todos)


def _end_turn(event: Event, session: Session) -> None:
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
