"""Plays a Claude Code for the demo: it sends real hook events, keeps a transcript, and obeys the replies."""

import itertools
import json
import subprocess
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from cells.agent import Context, serve_event
from cells.home import Home

CLIENT, MODEL, CONTEXT_SIZE = "claude", "scripted", 200_000
TOKENS_A_CALL = 1800


class Stopped(Exception):
    """The operator has stopped the turn."""


class StandIn:
    def __init__(self, home: Home, folder: Path, tokens: int):
        self._home = home
        self._folder = folder
        self._tokens = tokens
        self._transcript = folder / "transcript.jsonl"
        self._call_numbers = itertools.count()
        # An agent is known by its process. This one ends when ours does, since its input then closes.
        self._process = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
        self.send("SessionStart", source="startup")

    def live(self, prompt: str, turn: Callable[["StandIn"], str]) -> None:
        """Take the turn, which gives its last message. Then wait for the operator's messages, for ever."""
        self.send("UserPromptSubmit", prompt=prompt)
        while True:
            try:
                message = turn(self)
                self._write("assistant", {"type": "text", "text": message})
                goes_on = self.send("Stop", last_assistant_message=message).get("decision") == "block"
            except Stopped:
                goes_on = False
            if not goes_on:
                self._serve("waiter", "Stop")  # returns when a message wakes it
            turn = _acknowledge

    def send(self, event: str, **members: Any) -> dict[str, Any]:
        """Gives the hook's reply."""
        reply: dict[str, Any] = json.loads(self._serve("events", event, **members) or "{}")
        return reply

    def run(self, command: str, seconds: float = 0, subagent: str = "") -> None:
        self.call("Bash", {"command": command}, seconds, subagent)

    def call(
        self, tool: str, arguments: dict[str, Any], seconds: float = 0, subagent: str = "", output: str = "ok"
    ) -> None:
        call_id = f"call-{next(self._call_numbers)}"
        self._write(
            "assistant", {"type": "tool_use", "id": call_id, "name": tool, "input": arguments}, subagent
        )
        time.sleep(seconds)
        self._write("user", {"type": "tool_result", "tool_use_id": call_id}, subagent)
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": call_id, "tool_response": output}
        reply = self.send("PostToolBatch", tool_calls=[call], agent_id=subagent)
        if reply.get("continue") is False and not subagent:
            raise Stopped

    def plan(self, steps: tuple[str, ...], done: int) -> None:
        """Set its to-do list, with so many steps done and the next one under way."""
        statuses = ["completed"] * done + ["in_progress"] + ["pending"] * len(steps)
        todos = [{"content": step, "status": status} for step, status in zip(steps, statuses, strict=False)]
        self.call("TodoWrite", {"todos": todos})

    def run_if_allowed(self, command: str, reason: str, rule: str, seconds: float) -> bool:
        """Block until the operator decides. Nothing is ever really run."""
        rules = [{"toolName": "Bash", "ruleContent": rule}]
        reply = self.send(
            "PermissionRequest",
            tool_name="Bash",
            tool_input={"command": command, "description": reason},
            permission_suggestions=[{"type": "addRules", "behavior": "allow", "rules": rules}],
        )
        decision = reply.get("hookSpecificOutput", {}).get("decision", {})
        if decision.get("behavior") != "allow":
            self.call("Bash", {"command": command}, output=decision.get("message", "User rejected"))
            return False
        self.run(command, seconds)
        return True

    def _serve(self, part: str, event: str, **members: Any) -> bytes:
        members |= {
            "hook_event_name": event,
            "session_id": f"demo-{self._folder.name}",
            "cwd": str(self._folder),
            "transcript_path": str(self._transcript),
            "context_window": {"context_window_size": CONTEXT_SIZE},
        }
        written: list[bytes] = []
        context = Context(written.append, {"CLAUDE_PID": str(self._process.pid)}, self._process.pid)
        serve_event(self._home, CLIENT, json.dumps(members).encode(), context, part)
        return b"".join(written)

    def _write(self, role: str, block: dict[str, Any], subagent: str = "") -> None:
        path = self._transcript
        if subagent:
            path = path.with_suffix("") / "subagents" / f"agent-{subagent}.jsonl"
            path.parent.mkdir(parents=True, exist_ok=True)
        self._tokens += TOKENS_A_CALL // 2
        message = {"model": MODEL, "usage": {"input_tokens": self._tokens}, "content": [block]}
        row = {"type": role, "timestamp": datetime.now(UTC).isoformat(), "message": message}
        with path.open("a") as transcript:
            transcript.write(f"{json.dumps(row)}\n")


def _acknowledge(agent: StandIn) -> str:
    agent.run("git status --short", 2)
    return "Your message woke me. I am only a script, so that is as far as I go."
