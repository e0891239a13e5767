"""Reaching a running Gemini CLI, through its tmux pane."""

from typing import TYPE_CHECKING

from cells.agent.clients.gemini import DENIAL, SHOWN
from cells.agent.clients.gemini.screen import Dialog, read_dialog
from cells.agent.clients.gemini.transcript import latest_notice, read_progress
from cells.agent.clients.reach import Progress, Reach, Sight
from cells.home import Home, Refusal
from cells.home.agents import AgentRecord, AgentRecords
from cells.home.processes import Process
from cells.home.sessions import IDLE, NEEDS_YOU, WORKING
from cells.requests import ANSWER, DENY, PERMISSION, QUESTION, Decision, Request, Requests

if TYPE_CHECKING:
    from cells.agent.clients.gemini.keys import Keyboard
    from cells.agent.terminals import Terminal

READY, ACTION_REQUIRED = "◇", "✋"  # how its pane's title begins
# Its screen follows its events within this time, even on a busy machine.
DRAWN_WITHIN = 3.0
SETTLES_WITHIN = 0.7
# Each look at the pane starts tmux, so one that merely works is looked at less often.
WORKING_LOOK_EVERY = 0.8
BEHIND_ANOTHER = "Gemini CLI shows one dialog at a time: answer the one before it first"


class ClientReach(Reach):
    def __init__(self, home: Home):
        super().__init__(home)
        self._terminals: dict[Process, Terminal] = {}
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
            return self._sight_of_dialog(read_dialog(terminal.screen()), requests)
        if title.startswith(READY) and now - agent.since > SETTLES_WITHIN:
            return Sight(IDLE)
        if title.startswith(ACTION_REQUIRED) and self._is_unannounced(agent, read_dialog(terminal.screen())):
            return Sight(NEEDS_YOU)
        self._looked_at[agent.process] = now
        return Sight()

    def progress(self, agent: AgentRecord, subagent: str = "") -> Progress:
        return self.read_once(agent.transcript, read_progress)

    def decide(self, agent: AgentRecord, request: Request, decision: Decision) -> None:
        keyboard = self._keyboard(agent)
        if decision.verb == ANSWER:
            keyboard.answer(request, decision)
        elif request.kind == QUESTION:
            keyboard.decline(request)
        else:
            others = [other for other in Requests(self.home).of(agent.id) if other.id != request.id]
            keyboard.decide(request, others, decision)
        if decision.verb == DENY and decision.message and request.kind in (PERMISSION, QUESTION):
            self._say_why(agent, request, decision.message)

    def wake(self, agent: AgentRecord) -> None:
        from cells.agent.clients.event import WAKE_PHRASE

        self._keyboard(agent).submit(WAKE_PHRASE)

    def stop(self, agent: AgentRecord, requests: list[Request]) -> str:
        """Esc ends even a running tool. Without tmux, our hook ends the turn after the running one."""
        AgentRecords(self.home).record(agent.id, stop_asked=True)
        terminal = self.terminal(agent)
        if terminal and terminal.takes_keys_for(agent.pid):
            if not terminal.show("#{pane_title}").startswith(READY):
                terminal.press("Escape")
            return "Stopped its turn."
        return "Its turn stops when the running tool ends."

    def terminal(self, agent: AgentRecord) -> "Terminal | None":
        """A process keeps its terminal, so that is checked once."""
        if agent.process not in self._terminals:
            terminal = super().terminal(agent)
            if terminal is None:
                return None
            self._terminals[agent.process] = terminal
        return self._terminals[agent.process]

    def _sight_of_dialog(self, dialog: Dialog, requests: list[Request]) -> Sight:
        """A request is over once it has been on the screen and no longer is, or if no dialog comes at all."""
        closed, changed = [], []
        is_any_showing = any(map(dialog.is_for, requests))
        for request in requests:
            is_overdue = self.home.clock() - request.created > DRAWN_WITHIN
            if dialog.is_for(request):
                why_not = "" if request.why_not == BEHIND_ANOTHER else request.why_not
                changed.append(request._replace(why_not=why_not, route=request.route | {SHOWN: True}))
            elif request.route.get(SHOWN) or (is_overdue and not dialog.text):
                closed.append(request.id)
            elif is_any_showing and request.answerable:
                changed.append(request._replace(why_not=BEHIND_ANOTHER))
        return Sight(closed=tuple(closed), changed=tuple(each for each in changed if each not in requests))

    def _is_unannounced(self, agent: AgentRecord, dialog: Dialog) -> bool:
        """Such as its question on a loop or a quota. A request may have been listed since we last read them."""
        return bool(dialog.text) and not Requests(self.home).of(agent.id)

    def _say_why(self, agent: AgentRecord, request: Request, message: str) -> None:
        """A No ends the turn and drops the call from the model's history, so a new turn must tell of both."""
        from cells.agent.activity import Activity
        from cells.agent.clients.event import WAKE_PHRASE

        words = f"The operator refused this, so it did not happen: {request.text}\nThey said: {message}"
        Activity(self.home, agent.id).note_facts(**{DENIAL: words})
        try:
            self._keyboard(agent).submit(WAKE_PHRASE, seconds=DRAWN_WITHIN)
        except Refusal as refusal:
            raise Refusal(f"denied; it gets your words at its next prompt, because {refusal}") from None

    def _keyboard(self, agent: AgentRecord) -> "Keyboard":
        from cells.agent.clients.gemini.keys import Keyboard

        terminal = super().terminal(agent)
        if terminal is None:
            raise Refusal("Gemini CLI takes only keys, which we can send only when it runs in tmux")
        if not terminal.takes_keys_for(agent.pid):
            raise Refusal("its tmux pane takes no keys just now: is it suspended, or in copy mode?")
        return Keyboard(terminal)
