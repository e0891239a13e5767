"""Claude Code's hook events."""

import functools
import re
from typing import Any

from cells.agent.clients.claude import CLIENT, DENIAL, PREFIX, host
from cells.agent.clients.claude.results import results_of
from cells.agent.clients.event import STOPPED, Event, handle_common
from cells.agent.clients.shared.transcripts import as_object, count_in, objects_in, text_of, todos_in
from cells.agent.context import Context
from cells.agent.session import Session
from cells.home import Home

# Claude Code submits these as prompts, though no person typed them.
UNTYPED = ("<task-notification>", "<system-reminder>", "<teammate-message", "<channel ", "<local-command-")


def handle(home: Home, members: dict[str, Any], context: Context) -> None:
    if host.is_another_program(members, context):
        return
    event = Event(home, CLIENT, members, context)
    if event.name == "PreToolUse":
        arguments = event.bound_arguments(PREFIX)
        if arguments:
            event.reply(updatedInput=arguments)
        return
    if event.name == "PermissionRequest":
        event.require_own_process()
    emit = event.keep_going if event.name == "Stop" else event.add_context
    session = event.session(emit, functools.partial(host.whereabouts, event))
    _handle_in_session(event, session)
    if event.name != "SessionEnd" and not session.agent:
        size = as_object(members.get("context_window")).get("context_window_size")
        session.activity.note(model=event.text("model"), context_size=count_in(size))


def _handle_in_session(event: Event, session: Session) -> None:
    match event.name:
        case "UserPromptSubmit":
            prompt = event.text("prompt")
            event.prompted(session, prompt, typed=not prompt.lstrip().startswith(UNTYPED))
        case "PostToolBatch":
            _end_round(event, session)
        case "PostToolUse" | "PostToolUseFailure":
            session.answers()  # the call is counted with its round
        case "PermissionRequest":
            from cells.agent.clients.claude.dialogs import hold_dialog

            hold_dialog(event, session)
        case "StopFailure":
            words = event.text("last_assistant_message") or event.text("error")
            session.provider_error(words, gave_up=True)
        case _:
            handle_common(event, session)


def _end_round(event: Event, session: Session) -> None:
    agent = session.activity.current()
    must_stop, denial = agent.stop_asked, agent.facts.get(f"{DENIAL} {session.agent}")
    session.tool_results(results_of(event.members), can_speak=not (must_stop or denial))
    if must_stop:
        event.write(STOPPED)
    elif denial:
        event.add_context(f"The user denied that call, and said: {denial}")
        session.activity.note_facts(**{f"{DENIAL} {session.agent}": ""})
    with session.guarded():
        session.activity.close_requests()
        for call in objects_in(event.members.get("tool_calls")):
            _follow_todos(session, call)
        if must_stop and session.agent:
            session.activity.subagent_ended()
        elif must_stop:
            session.activity.interrupted("the turn was stopped")  # no Stop follows


def _follow_todos(session: Session, call: dict[str, Any]) -> None:
    tool, arguments = call.get("tool_name"), as_object(call.get("tool_input"))
    if tool == "TodoWrite":
        todos = todos_in(arguments.get("todos"), "content")
    elif tool in ("TaskCreate", "TaskUpdate"):
        todos = dict(session.activity.current().todos)
        created = re.match(r"Task #(\w+) created", text_of(call.get("tool_response")))
        name = created[1] if created else str(arguments.get("taskId"))
        if not created and name not in todos:
            return
        status, words = todos.get(name, ("pending", ""))
        todos[name] = (str(arguments.get("status") or status), str(arguments.get("subject") or words))
        if arguments.get("status") == "deleted":
            del todos[name]
    else:
        return
    session.activity.set_todos(todos)
