"""Reaching a running Claude Code. Its dialogs are answered, and it is woken, by hooks that wait."""

from cells.agent.clients.claude.status import StatusFile
from cells.agent.clients.claude.transcript import path_of, read_progress
from cells.agent.clients.reach import Progress, Reach, Sight
from cells.home import Refusal
from cells.home.agents import AgentRecord, AgentRecords
from cells.home.sessions import IDLE, NEEDS_YOU, WORKING
from cells.requests import Request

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
        closed = tuple(
            request.id for request in requests if not request.holder and now.since > request.created
        )
        if now.status == "idle" and agent.state == WORKING and now.since > agent.since:
            return Sight(IDLE, closed)
        return Sight(closed=closed)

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
        from cells.requests import DENY, Decision, send_to_holder

        for request in requests:
            if request.holder:
                send_to_holder(self.home, request, Decision(DENY))
        return "Its turn stops when the running tool ends."
