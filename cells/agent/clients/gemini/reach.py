"""Reaching a running Gemini CLI, through its tmux pane."""

from cells.agent.clients.gemini import CLIENT
from cells.agent.clients.gemini.screen import Dialog, read_dialog
from cells.agent.clients.gemini.transcript import latest_notice, read_progress
from cells.agent.clients.reach import Progress, Sight
from cells.agent.clients.shared.keyed_reach import KeyedReach
from cells.home import Home
from cells.home.agents import AgentRecord, AgentRecords
from cells.home.processes import Process
from cells.home.sessions import IDLE, NEEDS_YOU, WORKING
from cells.requests import Request, Requests

READY, ACTION_REQUIRED = "◇", "✋"  # how its pane's title begins
# Its title follows its events within this time.
SETTLES_WITHIN = 0.7
# Each look at the pane starts tmux, so one that merely works is looked at less often.
WORKING_LOOK_EVERY = 0.8


class ClientReach(KeyedReach):
    client = CLIENT

    def __init__(self, home: Home):
        super().__init__(home)
        self._looked_at: dict[Process, float] = {}

    def look(self, agent: AgentRecord, requests: list[Request]) -> Sight:
        if agent.headless or (agent.state != WORKING and not requests):
            return Sight()
        everything = tuple(request.id for request in requests)
        kind, words = latest_notice(
            agent.transcript, max([agent.since, *(each.created for each in requests)])
        )
        if kind == "error":
            return Sight(IDLE, everything, failure=words)
        if kind == "info" and "cancelled" in words:
            return Sight(IDLE, everything)
        now = self.home.clock()
        if not requests and abs(now - self._looked_at.get(agent.process, 0)) < WORKING_LOOK_EVERY:
            return Sight()
        terminal = self.terminal(agent)
        if terminal is None:
            return Sight()
        title = terminal.show("#{pane_title}")
        if requests:
            return self.sight_of_dialog(read_dialog(terminal.screen()), requests)
        if title.startswith(READY) and now - agent.since > SETTLES_WITHIN:
            return Sight(IDLE)
        if title.startswith(ACTION_REQUIRED) and self._is_unannounced(agent, read_dialog(terminal.screen())):
            return Sight(NEEDS_YOU)
        self._looked_at[agent.process] = now
        return Sight()

    def progress(self, agent: AgentRecord, subagent: str = "") -> Progress:
        return self.read_once(agent.transcript, read_progress)

    def stop(self, agent: AgentRecord, requests: list[Request]) -> str:
        """Esc ends even a running tool. Without tmux, our hook ends the turn after the running one."""
        AgentRecords(self.home).record(agent.id, stop_asked=True)
        terminal = self.terminal(agent)
        if terminal and terminal.takes_keys_for(agent.pid):
            if not terminal.show("#{pane_title}").startswith(READY):
                terminal.press("Escape")
            return "Stopped its turn."
        return "Its turn stops when the running tool ends."

    def _is_unannounced(self, agent: AgentRecord, dialog: Dialog) -> bool:
        """Such as its question on a loop or a quota. A request may have been listed since we last read them."""
        return bool(dialog.text) and not Requests(self.home).of(agent.id)
