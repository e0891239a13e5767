"""A Copilot CLI hook event. Its members come in two spellings, and its replies are flat."""

from typing import Any

from cells.agent.clients.copilot import CLIENT
from cells.agent.clients.copilot.host import transcript_of
from cells.agent.clients.event import Event
from cells.agent.context import Context
from cells.home import Home
from cells.home.agents import AgentRecords

HEADLESS_FLAGS = {"-p", "--prompt", "--acp"}


class CopilotEvent(Event):
    def __init__(self, home: Home, members: dict[str, Any], context: Context):
        session = str(members.get("session_id") or members.get("sessionId") or "")
        if members.get("parent_agent_id"):  # a subagent's `session_id` is its own
            session = _top_session(home, str(members["parent_agent_id"]))
        mapped = {"session_id": session, "transcript_path": transcript_of(session, context.environment)}
        super().__init__(home, CLIENT, members | mapped, context)

    def identify(self) -> dict[str, Any]:
        return self.whereabouts(headless_flags=HEADLESS_FLAGS)

    def specific(self, **members: Any) -> dict[str, Any]:
        return members


def _top_session(home: Home, parent: str) -> str:
    """A subagent's parent may itself be a subagent."""
    records = AgentRecords(home)
    if records.get(parent).state:
        return parent
    return next((record.id for record in records.live() if parent in record.subagents), parent)
