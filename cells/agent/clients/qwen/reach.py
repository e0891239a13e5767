"""Reaching a running Qwen Code, through its tmux pane."""

from cells.agent.clients.qwen import CLIENT
from cells.agent.clients.qwen.screen import read_dialog
from cells.agent.clients.qwen.transcript import path_of, read_progress
from cells.agent.clients.reach import Progress, Sight
from cells.agent.clients.shared.keyed_reach import KeyedReach
from cells.home.agents import AgentRecord, AgentRecords
from cells.home.sessions import WORKING
from cells.requests import DENY, Decision, Request, send_to_holder


class ClientReach(KeyedReach):
    client = CLIENT

    def look(self, agent: AgentRecord, requests: list[Request]) -> Sight:
        """Its events tell of everything but a Yes in its own dialog."""
        unheld = [request for request in requests if not request.holder]
        terminal = self.terminal(agent) if unheld else None
        if terminal is None:
            return Sight()
        return self.sight_of_dialog(read_dialog(terminal.screen()), unheld)

    def has_no_place_for_words(self, request: Request) -> bool:
        return True

    def progress(self, agent: AgentRecord, subagent: str = "") -> Progress:
        return self.read_once(path_of(agent.transcript, subagent), read_progress)

    def stop(self, agent: AgentRecord, requests: list[Request]) -> str:
        """Esc ends even a running tool. Without tmux, our hook ends the turn after the running round."""
        AgentRecords(self.home).record(agent.id, stop_asked=True)
        for request in requests:
            if request.holder:
                send_to_holder(self.home, request, Decision(DENY))
        terminal = self.terminal(agent)
        if terminal and agent.state == WORKING and terminal.takes_keys_for(agent.pid):
            terminal.press("Escape")
            return "Stopped its turn."
        return "Its turn stops when the running tool ends."
