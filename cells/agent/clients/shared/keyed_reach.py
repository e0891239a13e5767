"""Reaching a client that takes keys, through its tmux pane."""

from typing import TYPE_CHECKING, Any

from cells.agent.clients.client import Client
from cells.agent.clients.reach import TAKES_NO_KEYS, Reach, Sight
from cells.agent.clients.shared.screens import Shown
from cells.home import Home, Refusal
from cells.home.agents import AgentRecord
from cells.home.processes import Process
from cells.requests import ANSWER, DENY, PERMISSION, QUESTION, Decision, Request, Requests

if TYPE_CHECKING:
    from cells.agent.clients.shared.keyboard import Keyboard
    from cells.agent.terminals import Terminal

# In a request's route: its dialog has been seen on the screen.
SHOWN = "shown"
# A screen follows its client's events within this time, even on a busy machine.
DRAWN_WITHIN = 3.0
BEHIND_ANOTHER = "its client shows one dialog at a time: answer the one before it first"


def only_in_tmux(client: Client) -> str:
    return f"{client.title} takes only keys, which we can send only when it runs in tmux"


class KeyedReach(Reach):
    client: Client

    def __init__(self, home: Home):
        super().__init__(home)
        self._terminals: dict[Process, Terminal] = {}

    def decide(self, agent: AgentRecord, request: Request, decision: Decision) -> None:
        keyboard = self.keyboard(agent)
        if decision.verb == ANSWER:
            keyboard.answer(request, decision)
        elif request.kind == QUESTION:
            keyboard.decline(request)
        else:
            others = [other for other in Requests(self.home).of(agent.id) if other.id != request.id]
            keyboard.decide(request, others, decision)
        if decision.verb == DENY and decision.message and self.has_no_place_for_words(request):
            self._say_why(agent, request, decision.message)

    def wake(self, agent: AgentRecord) -> None:
        from cells.agent.clients.event import WAKE_PHRASE

        self.keyboard(agent).submit(WAKE_PHRASE)

    def terminal(self, agent: AgentRecord) -> "Terminal | None":
        """A process keeps its terminal, so that is checked once."""
        if agent.process not in self._terminals:
            terminal = super().terminal(agent)
            if terminal is None:
                return None
            self._terminals[agent.process] = terminal
        return self._terminals[agent.process]

    def sight_of_dialog(self, dialog: Shown, requests: list[Request]) -> Sight:
        """A request is over once it has been on the screen and no longer is, or if no dialog comes at all."""
        closed, changed = [], []
        is_any_showing = any(map(dialog.is_for, requests))
        for request in requests:
            is_overdue = self.home.clock() - request.created > DRAWN_WITHIN
            if dialog.is_for(request):
                why_not = "" if request.why_not == BEHIND_ANOTHER else request.why_not
                shown = request._replace(why_not=why_not, route=request.route | {SHOWN: True})
                changed.append(shown._replace(rule=dialog.rule or request.rule))
            elif request.route.get(SHOWN) or (is_overdue and not dialog.text):
                closed.append(request.id)
            elif is_any_showing and request.answerable:
                changed.append(request._replace(why_not=BEHIND_ANOTHER))
        return Sight(closed=tuple(closed), changed=tuple(each for each in changed if each not in requests))

    def has_no_place_for_words(self, request: Request) -> bool:
        """Whether the words of a denial must follow in a prompt."""
        return request.kind in (PERMISSION, QUESTION)

    def _say_why(self, agent: AgentRecord, request: Request, message: str) -> None:
        """A No ends the turn, so a new turn must carry the words."""
        from cells.agent.activity import Activity
        from cells.agent.clients.event import WAKE_PHRASE
        from cells.agent.clients.shared.denials import keep_denial

        keep_denial(Activity(self.home, agent.id), request, message)
        try:
            self.keyboard(agent).submit(WAKE_PHRASE, seconds=DRAWN_WITHIN)
        except Refusal as refusal:
            raise Refusal(f"denied; it gets your words at its next prompt, because {refusal}") from None

    def keyboard(self, agent: AgentRecord) -> "Keyboard[Any]":
        terminal = super().terminal(agent)
        if terminal is None:
            raise Refusal(only_in_tmux(self.client))
        if not terminal.takes_keys_for(agent.pid):
            raise Refusal(TAKES_NO_KEYS)
        keyboard: Keyboard[Any] = self.client.part("keys").ClientKeyboard(terminal)
        return keyboard
