"""Reaching a running Copilot CLI: its files tell its state, and its tmux pane takes keys."""

import time
from typing import TYPE_CHECKING, Any

from cells.agent.clients.copilot import CLIENT, transcript
from cells.agent.clients.copilot.host import resting_since
from cells.agent.clients.copilot.screen import read_dialog
from cells.agent.clients.reach import Progress, Sight
from cells.agent.clients.shared.keyed_reach import KeyedReach
from cells.home import Refusal
from cells.home.agents import AgentRecord, AgentRecords
from cells.home.sessions import IDLE, WORKING
from cells.requests import QUESTION, Request

if TYPE_CHECKING:
    from cells.agent.clients.shared.keyboard import Keyboard

# Its transcript has caught up with its state within this time.
SETTLES_WITHIN = 0.5
BETWEEN_ESCAPES = 0.15


class ClientReach(KeyedReach):
    client = CLIENT

    def look(self, agent: AgentRecord, requests: list[Request]) -> Sight:
        """Esc, a failed turn and an answer in its own dialog send no event."""
        if agent.headless or not (agent.state == WORKING or requests or agent.subagents):
            return Sight()
        rested = resting_since(agent)
        if rested and self.home.clock() - rested > SETTLES_WITHIN:
            sight = self._sight_at_rest(agent, requests, rested)
            if sight != Sight():
                return sight
        if not requests:
            return Sight()
        return self._sight_of_requests(agent, requests)

    def progress(self, agent: AgentRecord, subagent: str = "") -> Progress:
        if subagent:
            return transcript.read_progress(agent.transcript, subagent)
        return self.read_once(agent.transcript, transcript.read_progress)

    def stop(self, agent: AgentRecord, requests: list[Request]) -> str:
        """One Esc cancels a dialog, and two interrupt a turn. At rest, two would offer to rewind."""
        keyboard = self.keyboard(agent)
        if keyboard.prompt():
            raise Refusal("its prompt is half typed, and Esc would clear that")
        for _ in range(3):
            if resting_since(agent):
                break
            keyboard.terminal.press("Escape")
            time.sleep(BETWEEN_ESCAPES)
            if " esc " not in keyboard.terminal.screen().rstrip().rpartition("\n")[2]:
                break
        return "Stopped its turn."

    def has_no_place_for_words(self, request: Request) -> bool:
        return request.kind == QUESTION or "wordless" in request.route

    def keyboard(self, agent: AgentRecord) -> "Keyboard[Any]":
        sessions = [record for record in AgentRecords(self.home).live() if record.process == agent.process]
        if len(sessions) > 1:
            raise Refusal("its terminal holds several sessions, and we cannot tell which would get our keys")
        return super().keyboard(agent)

    def _sight_at_rest(self, agent: AgentRecord, requests: list[Request], rested: float) -> Sight:
        closed = tuple(request.id for request in requests if request.created < rested)
        ended = tuple(name for name, (_, since) in agent.subagents.items() if since < rested)
        if agent.state != WORKING or agent.since > rested:
            return Sight(closed=closed, ended_subagents=ended)
        failure = transcript.failure_after(agent.transcript, agent.since)
        return Sight(IDLE, closed, ended_subagents=ended, failure=failure)

    def _sight_of_requests(self, agent: AgentRecord, requests: list[Request]) -> Sight:
        """Only the transcript closes a permission: its dialog may just be out of sight, behind another tab."""
        decided = transcript.decided_permissions(agent.transcript)
        closed = tuple(request.id for request in requests if request.route.get("id") in decided)
        terminal = self.terminal(agent)
        if terminal is None:
            return Sight(closed=closed)
        waiting = [request for request in requests if request.id not in closed]
        return self.sight_of_dialog(read_dialog(terminal.screen()), waiting)._replace(closed=closed)
