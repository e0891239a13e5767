"""Codex's hook events."""

import functools
from typing import TYPE_CHECKING, Any

from cells.agent.clients.codex import ASKING_TOOL, CLIENT, DENIED, PREFIX, host
from cells.agent.clients.codex.results import results_of
from cells.agent.clients.event import Event, handle_common
from cells.agent.clients.shared.transcripts import as_object, todos_in
from cells.agent.context import Context
from cells.agent.session import Session
from cells.home import Home
from cells.home.agents import AgentRecords
from cells.home.timeline import COMPACTION

if TYPE_CHECKING:
    from cells.requests import Request

# Codex submits these as prompts, though no person typed them as one.
UNTYPED = ("<subagent_notification>", "<send_user_message_question_reply>", DENIED)


def handle(home: Home, members: dict[str, Any], context: Context) -> None:
    event = Event(home, CLIENT, members, context)
    if event.name == "PreToolUse":
        arguments = event.bound_arguments(PREFIX)
        if arguments:
            # Codex drops either of these without the other.
            event.reply(permissionDecision="allow", updatedInput=arguments)
        return
    if event.name == "PermissionRequest":
        if host.is_watched(AgentRecords(home).get(event.text("session_id"))):
            return  # the dialog is about to show, and the watcher lists it
        event.require_own_process()
    emit = event.keep_going if event.name == "Stop" else event.add_context
    _handle_in_session(event, event.session(emit, functools.partial(host.whereabouts, event)))


def _handle_in_session(event: Event, session: Session) -> None:
    match event.name:
        case "SubagentStart" | "UserPromptSubmit" if session.agent:
            session.seen()
            host.start_subagent(session.activity, event.text("agent_type"), event.text("transcript_path"))
        case "UserPromptSubmit":
            prompt = event.text("prompt")
            event.prompted(session, prompt, typed=not prompt.lstrip().startswith(UNTYPED))
            session.activity.note(model=event.text("model"))
        case "PostToolUse":
            session.tool_results(results_of(event.members))
            with session.guarded():
                _follow_call(event, session)
        case "PermissionRequest":
            _hold_dialog(event, session)
        case "PreCompact":
            session.compacting()
            session.activity.log(COMPACTION, "began to compact its context")  # the end is told only next turn
        case "Interrupt" if session.agent:
            session.stop()
        case "Interrupt":
            session.seen()
            session.activity.interrupted()
        case "Stop":
            _end_turn(event, session)
        case _:
            handle_common(event, session)


def _follow_call(event: Event, session: Session) -> None:
    if event.tool.endswith("update_plan"):
        session.activity.set_todos(todos_in(as_object(event.arguments).get("plan"), "step"))
    elif event.tool.endswith(ASKING_TOOL) and not session.agent:
        from cells.agent.clients.codex.messages import request_of_questions

        _list(session, request_of_questions(event.arguments, event.text("tool_use_id")))
    elif not host.is_watched(session.activity.current()):
        _close_dialog_of_call(event, session)


def _hold_dialog(event: Event, session: Session) -> None:
    """With no watcher, only this hook can answer, and Codex holds its own dialog back meanwhile."""
    from cells.agent.clients.codex.dialogs import hook_decision, request_of_hook

    event.hold(
        session,
        request_of_hook(event.tool, event.arguments, event.text("cwd")),
        lambda decision: event.specific(decision=hook_decision(decision)),
        hides_dialog=True,
    )


def _close_dialog_of_call(event: Event, session: Session) -> None:
    """Calls run side by side, so the end of one says nothing of another's dialog."""
    for request in session.activity.open_requests():
        from cells.agent.clients.codex.dialogs import request_of_hook

        if request.body == request_of_hook(event.tool, event.arguments, "").body:
            session.activity.answered_elsewhere(request)


def _end_turn(event: Event, session: Session) -> None:
    from cells.agent.clients.codex.transcript import proposed_plan

    session.tool_results(results_of(event.members), can_speak=False)
    requests = session.activity.requests
    # A question that does not block outlasts its turn.
    unanswered = [request for request in requests.of(session.id) if request.tool == ASKING_TOOL]
    unanswered = [request for request in unanswered if requests.close(request)]
    goes_on = session.stop(event.text("last_assistant_message"))
    for request in unanswered:
        requests.put(request)
    plan = proposed_plan(event.text("transcript_path"), event.text("turn_id"))
    if plan and not goes_on:
        from cells.agent.clients.codex.messages import request_of_plan

        _list(session, request_of_plan(plan, event.text("turn_id")))


def _list(session: Session, request: "Request") -> None:
    agent = session.activity.current()
    if agent.headless:
        return
    if host.SOCKET not in agent.facts:
        request = request._replace(why_not=host.NO_DAEMON)
    session.activity.list_request(request._replace(folder=agent.folder))
