"""Reaching a running Claude Code. Its dialogs are answered, and it is woken, by hooks that wait."""

from cells.agent.clients.claude import DENIAL
from cells.agent.clients.claude.status import StatusFile
from cells.agent.clients.claude.transcript import path_of, read_progress
from cells.agent.clients.reach import TAKES_NO_KEYS, Progress, Reach, Sight
from cells.home import Refusal
from cells.home.agents import AgentRecord, AgentRecords
from cells.home.sessions import IDLE, NEEDS_YOU, WORKING
from cells.requests import DENY, Decision, Request, Requests

# A hook lists a dialog within this time. One that is still unlisted is of a kind that no hook is told of.
LISTED_WITHIN = 1.5


class ClientReach(Reach):
    def look(self, agent: AgentRecord, requests: list[Request]) -> Sight:
        now = StatusFile(agent).read()
        if agent.headless or not now.status:
            return Sight()
        if now.status == "waiting":
            has_lasted = self.home.clock() - now.since > LISTED_WITHIN
            # "dialog open" is one of its menus, which the person at it has opened.
            if has_lasted and now.waits_for != "dialog open":
                return Sight(NEEDS_YOU, waits_for=now.waits_for.capitalize(), since=now.since)
            return Sight()
        unheld = [request for request in requests if not request.holder]
        closed = tuple(request.id for request in unheld if now.since > request.route.get("released", 0))
        if now.status != "idle":
            return Sight(closed=closed)
        # It is busy while any subagent works, and one that was interrupted sends no event.
        ended = tuple(name for name, (_, since) in agent.subagents.items() if now.since > since)
        was_interrupted = agent.state == WORKING and now.since > agent.since
        return Sight(IDLE if was_interrupted else "", closed, ended_subagents=ended)

    def decide(self, agent: AgentRecord, request: Request, decision: Decision) -> None:
        from cells.agent.activity import Activity
        from cells.agent.clients.claude.keys import press_for

        terminal = self.terminal(agent)
        if not (terminal and terminal.takes_keys_for(agent.pid)):
            raise Refusal(TAKES_NO_KEYS)
        others = [other for other in Requests(self.home).of(agent.id) if other.id != request.id]
        activity = Activity(self.home, agent.id)
        activity.note_facts(**{f"{DENIAL} {request.agent}": decision.message})
        try:
            press_for(terminal, request, others, decision)
        except Refusal:
            activity.note_facts(**{f"{DENIAL} {request.agent}": ""})
            raise

    def progress(self, agent: AgentRecord, subagent: str = "") -> Progress:
        return self.read_once(path_of(agent.transcript, subagent), read_progress)

    def wake(self, agent: AgentRecord) -> None:
        """Its waiter sees the answer by itself."""
        if not self.home.private("sockets", f"waiter-{agent.pid}").exists():
            raise Refusal("nothing waits to wake it; if that lasts, run celldeck connect claude again")

    def stop(self, agent: AgentRecord, requests: list[Request]) -> str:
        """Esc ends even a running tool. Without tmux, our hook ends the turn after the running round."""
        AgentRecords(self.home).record(agent.id, stop_asked=True)
        terminal = self.terminal(agent)
        is_active = StatusFile(agent).read().status in ("busy", "waiting")
        if terminal and is_active and terminal.takes_keys_for(agent.pid):
            terminal.press("Escape")
            return "Stopped its turn."
        from cells.requests import send_to_holder

        for request in requests:
            if request.holder:
                send_to_holder(self.home, request, Decision(DENY))
        return "Its turn stops when the running tool ends."
