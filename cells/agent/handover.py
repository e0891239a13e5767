"""Moving a task from one agent to another: a capsule sealed on the first one's behalf, and given to the second."""

from cells.agent.handoff import NOT_STATED, capsule_from, origin_of
from cells.agent.oversight.roster import Agent, Agents
from cells.delx import Capsule, Kept, Origin, handing_note
from cells.governor import Governor, State
from cells.home import Conflict, Home, Refusal
from cells.home.agents import FAILED
from cells.home.masking import excerpt, mask
from cells.home.sessions import ENDED, SessionRecord
from cells.home.timeline import CAPSULE, Timeline


def hand_over(home: Home, kept: Kept, session: str) -> str:
    """Give the capsule to a live session as the operator's note, and wake it. Says how that went."""
    agents = Agents(home)
    agent = agents.get(session)
    if agent.state == ENDED:
        raise Conflict(f"{agent.place} has ended: hand the capsule to a live session (see celldeck sessions)")
    outcome = agents.send(agent.id, handing_note(kept, home.clock()))
    Timeline(home, agent.id).add(CAPSULE, f"you handed it capsule {kept.id}: {excerpt(kept.goal, 120)}")
    return outcome


def draft_for(home: Home, session: str) -> tuple[Origin, Capsule]:
    """A capsule for an agent that can no longer seal its own, and where it belongs.

    Prompts and messages come from the private folder, and a capsule leaves it, so credentials are masked.
    """
    agent = Agents(home).get(session)
    record = agent.record
    state = _governor_state(home, agent.id)
    draft = capsule_from(state.goal or record.title or record.prompt or NOT_STATED, state)
    draft = draft._replace(done=_done(agent), next=_next(agent), blockers=_blockers(agent, state))
    place = SessionRecord(agent.id, project=record.project, branch=record.branch, folder=record.folder)
    return origin_of(place), Capsule(*map(mask, draft)).clipped()


def _governor_state(home: Home, session: str) -> State:
    try:
        return Governor(home).state(session)
    except Refusal:  # the draft is still worth having without its dead ends
        return State()


def _done(agent: Agent) -> str:
    lines = [f"- {words}" for status, words in agent.record.todos.values() if status == "completed"]
    message = agent.message
    if agent.record.outcome == FAILED:
        message = agent.progress.message  # the record holds the error instead
    if message and message != _error(agent):
        lines.append(f"Its last message: {message}")
    return "\n".join(lines) or NOT_STATED


def _next(agent: Agent) -> str:
    lines = [f"- {words}" for status, words in agent.record.todos.values() if status != "completed"]
    if agent.record.prompt:
        lines.append(f"Its last prompt: {agent.record.prompt}")
    return "\n".join(lines) or NOT_STATED


def _blockers(agent: Agent, state: State) -> str:
    lines = []
    if _error(agent):
        lines.append(f"Its turn failed: {_error(agent)}")
    if state.reason:
        lines.append(state.reason)
    return "\n".join(lines)


def _error(agent: Agent) -> str:
    if agent.record.outcome == FAILED:
        return agent.record.message
    return ""
