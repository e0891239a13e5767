"""One call of the hook: what the three clients' events and replies have in common."""

import json
import sys
from collections.abc import Callable
from typing import Any

from cells.agent.session import Session
from cells.agent.tool_names import SESSION_ARGUMENT, SUBAGENT_ARGUMENT, TOOL_NAMES
from cells.home import BadInput, Home
from cells.home.jsontext import dump_json
from cells.home.sessions import NEEDS_YOU, WORKING
from cells.questions.block import BLOCK_HEADING

# Clients cut an output at about 9,000 bytes, and JSON adds its escapes to our text.
CONTEXT_BYTES = 8000


class Call:
    def __init__(self, home: Home, event: dict[str, Any]):
        self.home = home
        self.event = event
        self.name = self.text("hook_event_name")
        self.tool = self.text("tool_name")
        self.arguments = event.get("tool_input")
        if not (self.name and self.text("session_id")):
            raise BadInput("the hook's input lacks hook_event_name or session_id")

    def text(self, member: str) -> str:
        value = self.event.get(member)
        return value if isinstance(value, str) else ""

    def session(
        self, client: str, resume: str, unfed: tuple[str, ...] = (), emit: Callable[[str], None] | None = None
    ) -> Session:
        """`resume` is the client's command for opening a session again, less the id."""
        identifier, folder, facts = self.text("session_id"), self.text("cwd") or ".", {}
        if self.name not in ("PostToolUse", "AfterTool"):
            import shlex

            facts["resume"] = f"cd {shlex.quote(folder)} && {resume} {shlex.quote(identifier)}"
        return Session(
            identifier,
            self.home,
            folder=folder,
            client=client,
            agent=self.text("agent_id"),
            cap=CONTEXT_BYTES,
            emit=emit or (self.keep_going if self.name in ("Stop", "AfterAgent") else self.add_context),
            unfed=unfed,
            facts=facts,
        )

    def prompted(self, session: Session, prompt: str) -> None:
        """A turn that we continued comes back as a prompt, but the user has not spoken."""
        if BLOCK_HEADING in prompt[:600] and prompt.lstrip().startswith((BLOCK_HEADING, "<")):
            session.mark(WORKING)
        else:
            session.prompt(prompt)

    def bound_arguments(self, prefix: str) -> dict[str, Any] | None:
        """For a call of one of our tools, its arguments with the real session; else None."""
        if self.tool not in [prefix + name for name in TOOL_NAMES]:
            return None
        given = self.arguments if isinstance(self.arguments, dict) else {}
        bound = {name: value for name, value in given.items() if name != SUBAGENT_ARGUMENT}
        subagent = {SUBAGENT_ARGUMENT: True} if self.text("agent_id") else {}
        return {**bound, SESSION_ARGUMENT: self.text("session_id"), **subagent}

    def add_context(self, text: str) -> None:
        self.reply(additionalContext=text)

    def keep_going(self, text: str) -> None:
        write({"decision": "block", "reason": text})

    def reply(self, **members: Any) -> None:
        write({"hookSpecificOutput": {"hookEventName": self.name, **members}})


def write(reply: dict[str, Any]) -> None:
    sys.stdout.buffer.write(dump_json(reply) + b"\n")
    sys.stdout.buffer.flush()


def as_text(response: Any) -> str:
    return response if isinstance(response, str) else json.dumps(response, ensure_ascii=False)


def handle_common(call: Call, session: Session) -> None:
    """The events that Claude Code and Codex share."""
    match call.name:
        case "SessionStart" if call.text("source") == "compact":
            session.compacted()
        case "SessionStart":
            session.start()
        case "UserPromptSubmit":
            call.prompted(session, call.text("prompt"))
        case "PermissionRequest":
            session.mark(NEEDS_YOU)
        case "PreCompact":
            session.compacting()
        case "Stop":
            session.stop()
        case "SubagentStop" if session.agent:
            session.stop()
        case "SessionEnd":
            session.end()
