"""Qwen Code's hook events. Most have Claude Code's names and meanings."""

import functools
from typing import Any

from cells.agent.clients.event import STOPPED, Event, handle_common
from cells.agent.clients.qwen import CLIENT, PREFIX, host
from cells.agent.clients.qwen.results import results_of
from cells.agent.clients.shared.begun_calls import forget_calls
from cells.agent.clients.shared.denials import telling_denial
from cells.agent.clients.shared.transcripts import as_object, count_in, objects_in, time_of, todos_in
from cells.agent.context import Context
from cells.agent.session import Session
from cells.home import Home
from cells.home.agents import AgentRecords
from cells.home.locks import locked
from cells.home.sessions import WORKING


def handle(home: Home, members: dict[str, Any], context: Context) -> None:
    event = Event(home, CLIENT, members, context)
    match event.name:
        case "PreToolUse":
            arguments = event.bound_arguments(PREFIX)
            if arguments:
                event.reply(updatedInput=arguments)
        case "UserPromptSubmit":
            _begin_turn(event)
        case "PostToolBatch":
            _end_round(event)
        case "Stop":
            _end_turn(event, event.session(event.keep_going, functools.partial(host.whereabouts, event)))
        case _:
            _handle_in_session(event, _session(event))


def _handle_in_session(event: Event, session: Session) -> None:
    match event.name:
        case "PermissionRequest":
            from cells.agent.clients.qwen.dialogs import before_dialog

            before_dialog(event, session)
        case "Notification" if event.text("notification_type") == "permission_prompt":
            from cells.agent.clients.qwen.dialogs import list_dialog

            list_dialog(event, session.activity)
        case "Notification" if event.text("notification_type") == "idle_prompt":
            _come_to_rest(event, session)
        case "StopFailure":
            session.provider_error(event.text("error_details") or event.text("error"), gave_up=True)
        case _:
            handle_common(event, session)
            session.activity.note(model=event.text("model"))


def _session(event: Event) -> Session:
    return event.session(event.add_context, functools.partial(host.whereabouts, event))


def _begin_turn(event: Event) -> None:
    with telling_denial(event, functools.partial(host.whereabouts, event)) as session:
        event.prompted(session, event.text("prompt"))
    agent = session.activity.current()
    if agent.headless and host.is_interactive(event, agent.pid):  # it may have listed itself after its start
        session.activity.records.record(agent.id, headless=False)


def _end_round(event: Event) -> None:
    results = results_of(event.members)
    must_stop = AgentRecords(event.home).get(event.text("session_id")).stop_asked
    # A round whose calls were all declined in its dialogs ends the turn, so no model would read our words.
    is_declined = all(
        call.get("status") == "cancelled" for call in objects_in(event.members.get("tool_calls"))
    )
    if must_stop or is_declined:
        session = _session(event)
        session.tool_results(results, can_speak=False)
    else:
        with telling_denial(event, functools.partial(host.whereabouts, event)) as session:
            session.tool_results(results)
    if must_stop:
        event.write(STOPPED)
    with session.guarded():
        session.activity.close_requests()
        if not session.agent:
            forget_calls(session.activity)
        for _, result in results:
            if result.tool == "todo_write" and not result.failed:
                session.activity.set_todos(todos_in(as_object(result.arguments).get("todos"), "content"))


def _end_turn(event: Event, session: Session) -> None:
    goes_on = session.stop(event.text("last_assistant_message"))
    size = event.members.get("context_limit")
    session.activity.note(context_size=count_in(size))
    agent = session.activity.current()
    # A headless run sends no SessionEnd.
    if agent.headless and not (goes_on or agent.subagents or host.is_driven(agent.pid)):
        session.end()


def _come_to_rest(event: Event, session: Session) -> None:
    """Esc and No end a turn with no Stop. It does not wait for this hook, so a newer turn may have begun."""
    activity = session.activity
    with locked(event.home, activity.records.lock_of(session.id)):
        agent = activity.current()
        if agent.state == WORKING and time_of(event.members) >= agent.since:
            activity.interrupted()
