"""Copilot CLI's hook events."""

from typing import Any

from cells.agent.clients.copilot import ASK_TOOL, PLAN_TOOL, PREFIX, rounds, transcript
from cells.agent.clients.copilot.event import CopilotEvent
from cells.agent.clients.copilot.results import results_of
from cells.agent.clients.event import handle_common
from cells.agent.clients.shared.denials import telling_denial
from cells.agent.clients.shared.transcripts import as_object, parsed
from cells.agent.context import Context
from cells.agent.session import Session
from cells.home import Home
from cells.home.timeline import COMPACTION

UNTYPED = "<system_notification>"
PLAN_OPENING, PLAN_REQUEST = "[[PLAN]]", "My request: "
# A fact in the agent's record: when a compaction began whose recap is still to be given.
COMPACTING = "compacting"


def handle(home: Home, members: dict[str, Any], context: Context) -> None:
    if "COPILOT_CLI" not in context.environment:
        return  # an editor that reads the same hook files, and would drop what we deliver
    event = CopilotEvent(home, members, context)
    match event.name:
        case "UserPromptSubmit":
            _begin_turn(event)
        case "PostToolUse" | "PostToolUseFailure":
            _end_call(event)
        case _:
            _handle_in_session(event, event.session(event.keep_going, event.identify))


def _handle_in_session(event: CopilotEvent, session: Session) -> None:
    match event.name:
        case "SessionStart":
            session.start(speak=False)  # it comes with the first prompt
        case "PreToolUse":
            _begin_call(event, session)
        case "Notification":
            _list_dialogs(event, session)
        case "ErrorOccurred" if event.text("error_context") == "model_call":
            message = as_object(event.members.get("error")).get("message")
            session.provider_error(str(as_object(parsed(message)).get("message") or message))
        case "PreCompact" if not session.agent:
            session.compacting()
            session.activity.log(COMPACTION, "a compaction began")
            session.activity.note_facts(**{COMPACTING: str(event.home.clock())})
        case "Stop":
            _end_turn(session)
        case _:
            handle_common(event, session)


def _begin_turn(event: CopilotEvent) -> None:
    prompt = event.text("prompt")
    if prompt.startswith(PLAN_OPENING):
        prompt = prompt.split(PLAN_REQUEST, 1)[-1]
    with telling_denial(event, event.identify, _recap) as session:
        event.prompted(session, prompt, typed=not prompt.startswith(UNTYPED))
    rounds.forget(session.activity)
    if session.agent:
        session.activity.subagent_started(event.text("agent_type"))


def _end_turn(session: Session) -> None:
    agent = session.activity.current()
    session.stop("" if session.agent else transcript.final_message(agent.transcript, agent.since))
    rounds.forget(session.activity)


def _begin_call(event: CopilotEvent, session: Session) -> None:
    arguments = event.bound_arguments(PREFIX)
    if arguments:
        event.reply(modifiedArgs=arguments)
    rounds.call_begins(session.activity)
    if event.tool in (ASK_TOOL, PLAN_TOOL):
        _list_dialogs(event, session)


def _list_dialogs(event: CopilotEvent, session: Session) -> None:
    from cells.agent.clients.copilot.dialogs import list_dialogs

    session.seen()
    list_dialogs(event, session.activity)


def _end_call(event: CopilotEvent) -> None:
    with telling_denial(event, event.identify, _recap) as session:
        session.tool_results(results_of(event.members, *rounds.call_ends(session.activity)))
    if event.tool in (ASK_TOOL, PLAN_TOOL):
        for request in session.activity.open_requests():
            if request.tool == event.tool:
                session.activity.answered_elsewhere(request)


def _recap(session: Session) -> str:
    """No event follows a compaction, so its recap goes with the first that can speak."""
    agent = session.activity.current()
    began = agent.facts.get(COMPACTING)
    if not began or not transcript.was_compacted(agent.transcript, float(began)):
        return ""
    session.activity.note_facts(**{COMPACTING: ""})
    return session.compacted()
