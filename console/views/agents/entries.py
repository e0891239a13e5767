"""An agent or a subagent as one row: its name, whether it is stuck, and what it is doing."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cells.agent import Agent, Progress, Subagent
from cells.governor import Governor, State
from cells.home import (
    ENDED,
    FAILED,
    IDLE,
    NEEDS_YOU,
    WORKING,
    Home,
    Refusal,
    one_line,
)
from cells.requests import PERMISSION
from console.views.tags import tags_of

STUCK = "STUCK"

Key = tuple[str, str]  # a session, and one of its subagents or ""


class Entry(NamedTuple):
    agent: Agent
    name: str  # its project and branch
    tag: str = ""  # the end of its id, where another agent has the same name
    subagent: Subagent | None = None
    trip: State | None = None  # the governor's state, while it is stuck

    @property
    def key(self) -> Key:
        if self.subagent:
            return self.agent.id, self.subagent.id
        return self.agent.id, ""

    @property
    def label(self) -> str:
        return f"{self.name} {self.tag}".strip()

    @property
    def state(self) -> str:
        return (self.subagent or self.agent).state

    @property
    def progress(self) -> Progress:
        return (self.subagent or self.agent).progress

    @property
    def stuck(self) -> str:
        """Why the governor holds it to be stuck, and on what. Empty if it is not."""
        if self.trip is None:
            return ""
        if not self.trip.attempts or self.trip.signal == "provider":
            return self.trip.reason
        return f"{self.trip.attempts[-1].hint}: {self.trip.reason}"

    @property
    def standing(self) -> str:
        """Its state in a word: one of the states, or STUCK, FINISHED or FAILED."""
        outcome = self.agent.record.outcome
        if self.subagent is None and outcome == FAILED and not self.agent.requests:
            return FAILED
        if self.state == NEEDS_YOU:
            return NEEDS_YOU
        if self.stuck:
            return STUCK
        if self.subagent is None and outcome and self.agent.subagents:
            return WORKING  # it waits for them, and not for the operator
        if self.subagent is None and outcome:
            return outcome
        return self.state

    @property
    def asks(self) -> list[str]:
        """A line for each open request. An agent's include those of its subagents."""
        if self.subagent:
            return [request.text for request in self.agent.requests if request.agent == self.subagent.id]
        return [request.text for request in self.agent.requests]

    @property
    def asks_a_question(self) -> bool:
        return bool(self.agent.requests) and self.agent.requests[0].kind != PERMISSION

    @property
    def words(self) -> str:
        """What the filter searches."""
        record = self.agent.record
        facts = (record.id, record.client, record.branch, record.folder, record.title, record.prompt[:1000])
        return " ".join([self.label, self.standing, self.about, *facts])

    @property
    def about(self) -> str:
        """What goes with its standing: what it asks, why it is stuck, the tool that runs, or its task."""
        standing = self.standing
        if self.asks:
            return self.asks[0]
        if standing == STUCK and self.state == IDLE:
            return f"and idle · {self.stuck}"
        if standing == STUCK:
            return self.stuck
        if standing == FAILED:
            return one_line(self.agent.record.message, 200)
        if self.progress.tool or self.subagent:
            return self.progress.tool
        return one_line(self.agent.record.prompt or self.agent.record.title, 200)

    @property
    def runs_a_tool(self) -> bool:
        return self.standing == WORKING and bool(self.progress.tool)

    @property
    def since(self) -> float:
        """When the running tool started or, without one, when it came into its state."""
        if self.runs_a_tool and self.progress.tool_since:
            return self.progress.tool_since
        return (self.subagent or self.agent).since


def trips_of(home: Home, agents: Sequence[Agent]) -> dict[Key, State]:
    """The governor's states for those of the agents and their subagents that are stuck."""
    try:
        stuck = Governor(home).stuck()
    except Refusal:  # the Governor pane says why
        return {}
    live = [agent for agent in agents if agent.state != ENDED]
    keys = {(agent.id, "") for agent in live}
    keys |= {(agent.id, subagent.id) for agent in live for subagent in agent.subagents}
    return {(state.session, state.agent): state for state in stuck if (state.session, state.agent) in keys}


def live_entries(agents: Sequence[Agent], trips: Mapping[Key, State]) -> list[Entry]:
    """The blocked come first, then the failed, then the stuck. Each agent is followed by its subagents."""
    stuck_sessions = {session for session, _ in trips}
    tags = tags_of({agent.id: agent.place for agent in agents})
    entries = []
    for agent in sorted(agents, key=lambda agent: _urgency(agent, stuck_sessions)):
        parent = Entry(agent, agent.place, tags.get(agent.id, ""), trip=trips.get((agent.id, "")))
        entries.append(parent)
        for subagent in agent.subagents:
            trip = trips.get((agent.id, subagent.id))
            entries.append(parent._replace(subagent=subagent, trip=trip))
    return entries


def ended_entries(agents: Sequence[Agent]) -> list[Entry]:
    return [Entry(agent, agent.place) for agent in agents]


def _urgency(agent: Agent, stuck_sessions: set[str]) -> tuple[bool, bool, bool]:
    return not agent.requests, agent.state != NEEDS_YOU, agent.id not in stuck_sessions
