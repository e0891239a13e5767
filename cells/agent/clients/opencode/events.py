"""The events that our plugin passes on from OpenCode."""

from typing import Any

from cells.agent.activity import MESSAGE_CHARS
from cells.agent.cells import Cells
from cells.agent.clients.opencode import CLIENT, PREFIX
from cells.agent.clients.opencode.results import results_of, typed_in
from cells.agent.clients.shared.plugged.event import (
    PluginEvent,
    close_dialog,
    end_subagent,
    finish_turn,
)
from cells.agent.clients.shared.transcripts import Row, as_object, count_in, objects_in, todos_in
from cells.agent.context import Context
from cells.agent.session import Session
from cells.governor import ToolResult
from cells.home import Home
from cells.home.sessions import IDLE, WORKING
from cells.home.text import clip

CONTINUED = "continued"  # a fact: the answer for which a turn was last kept going
HEADLESS_COMMANDS = {"run", "acp", "github"}
SERVER_COMMANDS = {"serve", "web", "acp", "--port"}  # others may be looking at any of its sessions


def handle(home: Home, members: dict[str, Any], context: Context) -> None:
    event = PluginEvent(home, CLIENT, members, context)
    session = event.plugged_session(HEADLESS_COMMANDS)
    match event.name:
        case "start":
            _end_sessions_left_behind(event, session)
        case "prompt":
            _begin_turn(event, session)
        case "call":
            event.call_begins(session, PREFIX)
        case "round":
            session.tool_results(results_of(members))
            _note_reply(event, session)
        case "text":
            _end_text(event, session)
        case "compacting":
            _count_in_silence(event, session)
            session.compacting()
        case "compacted":
            session.compacted()
        case "idle":
            _end_turn(event, session)
        case "end":
            session.end()
        case _:
            _handle_bus_event(event, session, as_object(members.get("properties")))


def _handle_bus_event(event: PluginEvent, session: Session, properties: Row) -> None:
    from cells.agent.clients.opencode.dialogs import permission_of, questions_of

    match event.name:
        case "permission.asked":
            request = permission_of(properties, as_object(event.members.get("call")), event.text("cwd"))
            event.list_dialog(session, request, str(properties.get("id")))
        case "question.asked":
            event.list_dialog(session, questions_of(properties), str(properties.get("id")))
        case "permission.replied" | "question.replied" | "question.rejected":
            close_dialog(session, str(properties.get("requestID")))
        case "retry":
            session.provider_error(event.text("message"))
        case "todo.updated":
            session.activity.set_todos(todos_in(properties.get("todos"), "content"))


def _end_sessions_left_behind(event: PluginEvent, session: Session) -> None:
    """A terminal shows one session at a time, and /new sends no word of the one before."""
    from cells.home.processes import arguments_of

    pid = event.number("pid")
    if not pid or not SERVER_COMMANDS.isdisjoint(arguments_of(pid)):
        return
    for other in session.activity.records.live():
        if other.pid == pid and other.id != session.id and other.state == IDLE and not other.subagents:
            Session(other.id, event.home, client=CLIENT.name).end()


def _begin_turn(event: PluginEvent, session: Session) -> None:
    if session.agent:
        session.activity.subagent_started(event.text("agent_type"))
        return
    prompt = typed_in(objects_in(event.members.get("parts")))
    event.prompted(session, prompt, typed=bool(prompt))


def _end_text(event: PluginEvent, session: Session) -> None:
    """The last moment at which an ending turn can be kept going: a prompt that is queued now does that."""
    if session.agent:
        return
    session.activity.note(message=clip(event.text("message"), MESSAGE_CHARS))
    cells = Cells(event.home)
    if not cells.has_answers_for(session.id):
        return
    item = cells.questions.due(session.id)[-1]
    latest = f"{item.fingerprint} {item.answered_at}"
    # Once for each answer, or one that cannot be delivered would keep the turn going for ever.
    if session.activity.current().facts.get(CONTINUED) != latest:
        session.activity.note_facts(**{CONTINUED: latest})
        event.write({"prompts": True})


def _end_turn(event: PluginEvent, session: Session) -> None:
    """OpenCode also says "idle" after /compact, after the user's own `!` command, and twice after an error."""
    if session.agent:
        _count_in_silence(event, session)
        end_subagent(session)
        return
    if session.activity.current().state != WORKING:
        return
    results = _count_in_silence(event, session)
    _note_reply(event, session)
    error = as_object(event.members.get("error"))
    if error.get("name") == "MessageAbortedError" or any(result.stopped for result in results):
        session.activity.interrupted()
    elif error:
        words = as_object(error.get("data")).get("message") or error.get("name")
        session.provider_error(str(words), gave_up=True)
    else:
        finish_turn(session, event.text("message"))


def _count_in_silence(event: PluginEvent, session: Session) -> list[ToolResult]:
    """For calls that no round follows."""
    results = results_of(event.members)
    if results:
        session.tool_results(results, can_speak=False)
    return [result for _, result in results]


def _note_reply(event: PluginEvent, session: Session) -> None:
    tokens = as_object(event.members.get("tokens"))
    counts = [tokens.get("input"), tokens.get("output"), *as_object(tokens.get("cache")).values()]
    event.calls_ended(session, sum(map(count_in, counts)))
