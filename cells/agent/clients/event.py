"""One hook event with its context: what the clients' events and replies have in common."""

import os
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any

from cells.agent.cells import Cells
from cells.agent.clients.client import CONTEXT_BYTES, Client
from cells.agent.context import Context, NeedsOwnProcess
from cells.agent.session import Session
from cells.agent.tool_names import SESSION_ARGUMENT, SUBAGENT_ARGUMENT, TOOL_NAMES
from cells.home import BadInput, Home
from cells.home.jsontext import dump_json
from cells.questions.block import BLOCK_HEADING

if TYPE_CHECKING:
    from cells.requests import Decision, Request

# The only prompt that we ever give a client. What the operator wrote follows as that prompt's context.
WAKE_PHRASE = "celldeck: a message from the operator follows."

# The reply that ends a turn.
STOPPED = {"continue": False, "stopReason": "Stopped by the operator, in celldeck"}

# Where our waiting hides the client's own dialog, it lasts no longer than this.
HIDDEN_DIALOG_SECONDS = 10.0


class Event:
    """`members` are the client's JSON, in Claude Code's names. A client with other names maps them first."""

    def __init__(self, home: Home, client: Client, members: dict[str, Any], context: Context):
        self.home, self.client, self.members, self.context = home, client, members, context
        self.name = self.text("hook_event_name")
        self.tool = self.text("tool_name")
        self.arguments = members.get("tool_input")
        if not (self.name and self.text("session_id")):
            raise BadInput("the hook's input lacks hook_event_name or session_id")

    def text(self, member: str) -> str:
        value = self.members.get(member)
        return value if isinstance(value, str) else ""

    def session(
        self, emit: Callable[[str], None], identify: Callable[[], dict[str, Any]] | None = None
    ) -> Session:
        """The session that this event is of. Call this before anything is changed or written.

        `identify` gives the members of its `AgentRecord` that say where it runs; by default, `whereabouts`.
        """
        identifier, agent = self.text("session_id").strip(), self.text("agent_id")
        cells = Cells(self.home)
        if self.context.warm_cells:
            cells = self.context.warm_cells(identifier, agent)
            if not agent and cells.has_answers_for(identifier):
                raise NeedsOwnProcess
        return Session(
            identifier,
            self.home,
            folder=self.text("cwd") or self.context.environment.get("PWD", "."),
            client=self.client.name,
            agent=agent,
            cap=CONTEXT_BYTES,
            emit=emit,
            unfed=self.client.unfed,
            cells=cells,
            identify=identify or self.whereabouts,
            hands_over=not self.context.warm_cells,
        )

    def whereabouts(self, pid: int = 0, *, headless_flags: Collection[str] = ()) -> dict[str, Any]:
        """The agent's process, terminal and transcript.

        The process is `pid`, if the client names it, or else the one that ran the hook.
        It is headless if it was started with one of `headless_flags`.
        """
        from cells.home.processes import Process, above_shells, arguments_of, is_program, terminal_in

        process = Process.find(pid or above_shells(self.context.parent))
        transcript = self.text("transcript_path")
        flags = {argument.partition("=")[0] for argument in arguments_of(process.pid)}
        notes_folder = ""
        if transcript and self.client.notes_folder:
            notes_folder = os.path.join(os.path.dirname(transcript), self.client.notes_folder)
        return {
            "pid": process.pid,
            "started": process.started,
            "is_client": bool(pid) or is_program(process.pid, self.client.name),
            "headless": not flags.isdisjoint(headless_flags),
            **terminal_in(self.context.environment),
            "transcript": transcript,
            "notes": self.client.notes,
            "notes_folder": notes_folder,
        }

    def prompted(self, session: Session, prompt: str, *, typed: bool = True) -> None:
        """A turn starts. One that we woke or continued comes back as a prompt too, but no person typed it."""
        is_ours = prompt.strip() == WAKE_PHRASE or (
            BLOCK_HEADING in prompt[:600] and prompt.lstrip().startswith((BLOCK_HEADING, "<"))
        )
        if typed and not is_ours and not session.agent:
            session.prompt(prompt)
        else:
            session.resumed()

    def bound_arguments(self, prefix: str) -> dict[str, Any] | None:
        """For a call of one of our tools, its arguments with the real session; else None."""
        if self.tool not in [prefix + name for name in TOOL_NAMES]:
            return None
        bound = dict(self.arguments) if isinstance(self.arguments, dict) else {}
        bound.pop(SUBAGENT_ARGUMENT, None)
        bound[SESSION_ARGUMENT] = self.text("session_id")
        if self.text("agent_id"):
            bound[SUBAGENT_ARGUMENT] = True
        return bound

    def require_own_process(self) -> None:
        """Call this first in an event that will `hold`."""
        if self.context.warm_cells:
            raise NeedsOwnProcess

    def hold(
        self,
        session: Session,
        request: "Request",
        reply_to: "Callable[[Decision], dict[str, Any]]",
        *,
        still_asked: "Callable[[Request], bool]" = lambda request: True,
        hides_dialog: bool = False,
        afterwards: "Callable[[Request], Request] | None" = None,
    ) -> None:
        """List the request, and wait for the operator. The only reply ever written is to their decision.

        The wait ends with no reply when the client stops listening, dies, or is no longer `still_asked`.
        With `hides_dialog` it also ends soon, and the request stays listed as one for the agent's terminal,
        or as `afterwards` words it.
        """
        from cells.agent.holding import hold_request

        def pass_on(decision: "Decision") -> None:
            self.write(reply_to(decision))

        def is_wanted(listed: "Request") -> bool:
            return self.context.is_awaited() and still_asked(listed)

        session.seen()
        seconds = HIDDEN_DIALOG_SECONDS if hides_dialog else None
        hold_request(session.activity, request, pass_on, is_wanted, seconds, afterwards)

    def add_context(self, text: str) -> None:
        self.reply(additionalContext=text)

    def keep_going(self, text: str) -> None:
        self.write({"decision": "block", "reason": text})

    def reply(self, **members: Any) -> None:
        self.write(self.specific(**members))

    def specific(self, **members: Any) -> dict[str, Any]:
        return {"hookSpecificOutput": {"hookEventName": self.name, **members}}

    def write(self, reply: dict[str, Any]) -> None:
        self.context.write(dump_json(reply) + b"\n")


def handle_common(event: Event, session: Session) -> None:
    """The events that have Claude Code's names and meanings in several clients."""
    match event.name:
        case "SessionStart" if event.text("source") == "compact":
            session.compacted()
        case "SessionStart":
            session.start()
        case "UserPromptSubmit":
            event.prompted(session, event.text("prompt"))
        case "PreCompact":
            session.compacting()
        case "SubagentStart" if session.agent:
            session.seen()
            session.activity.subagent_started(event.text("agent_type"))
        case "SubagentStop" if session.agent:
            session.stop()
        case "Stop":
            session.stop(event.text("last_assistant_message"))
        case "SessionEnd":
            session.end()
