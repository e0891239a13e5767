"""A stand-in for a client: a process to be on record as, and its recorded events to send."""

import json
import os
import subprocess
import threading
from contextlib import contextmanager

from cells.agent.context import Context
from cells.agent.events import serve_event
from cells.agent.oversight.waits import Waits
from cells.governor import Governor, ToolResult
from tests.support import FIXTURES, eventually

PAYLOADS = FIXTURES / "hook-payloads"


def payload(name, **changes):
    return json.loads((PAYLOADS / f"{name}.json").read_text()) | {"session_id": "s"} | changes


def added_context(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


class FakeAgent:
    """`send("claude/Stop")` serves that recorded event in this process, as if from the agent's own."""

    def __init__(self, home, session="s", **members):
        self.home, self.session, self.members = home, session, members
        self.process = subprocess.Popen(["sleep", "600"])
        self.environment = {"CLAUDE_PID": str(self.process.pid)}
        self.listens = True
        self._waiting = []

    def event(self, name, **changes):
        return payload(name, **{"session_id": self.session, **self.members, **changes})

    def send(self, name, **changes):
        """Gives the reply."""
        return self.serve(name.partition("/")[0], self.event(name, **changes))

    def serve(self, client, members):
        written = []
        context = Context(written.append, self.environment, self.process.pid, lambda: self.listens)
        serve_event(self.home, client, json.dumps(members).encode(), context)
        return json.loads(b"".join(written) or "{}")

    def ask(self, name="claude/PermissionRequest.bash", **changes):
        """Send an event that waits. Gives its row on the board, and a function that waits for the reply."""
        known = {wait.id for wait in Waits(self.home).of_agents()}
        replies = []
        thread = threading.Thread(target=lambda: replies.append(self.send(name, **changes)), daemon=True)
        thread.start()
        self._waiting.append(thread)

        def new_waits():
            return [wait for wait in Waits(self.home).of_agents() if wait.request and wait.id not in known]

        def reply():
            thread.join(20)
            return replies[0]

        return eventually(new_waits)[0], reply

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        self.listens = False
        self.kill()
        for thread in self._waiting:
            thread.join(20)

    def hook_environment(self):
        return os.environ | self.environment


@contextmanager
def fake_agent(home, session="s", **members):
    agent = FakeAgent(home, session, **members)
    try:
        yield agent
    finally:
        agent.close()


def run_tool(agent, folder, command="pytest -x"):
    """Leave the agent at work on a shell command, with 410,000 tokens in its context."""
    call = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": command}}
    usage = {"input_tokens": 10_000, "cache_read_input_tokens": 400_000}
    reply = {"model": "opus", "usage": usage, "content": [{"type": "text", "text": "Testing."}, call]}
    row = {"type": "assistant", "timestamp": "2027-01-02T10:04:00Z", "message": reply}
    transcript = folder / f"{agent.session}.jsonl"
    transcript.write_text(f"{json.dumps(row)}\n")
    agent.members["transcript_path"] = str(transcript)
    agent.send("claude/PostToolBatch")


def trip(home, session, subagent=""):
    """Make the governor find the session, or that subagent of it, stuck."""
    for _ in range(3):
        failure = ToolResult("Bash", {"command": "make docs"}, "no theme", True)
        Governor(home).observe(session, failure, agent=subagent)
