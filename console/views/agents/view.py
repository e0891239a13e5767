"""The Agents pane: what the operator can do to an agent."""

from collections.abc import Sequence

from cells.agent import STOPS, Agents
from cells.governor import Governor
from cells.home import ENDED, FAILED, FINISHED, NEEDS_YOU, SessionRecord
from console.views.actions import Action, Hint, action
from console.views.agents.entries import STUCK, Entry
from console.views.agents.listing import AgentList
from console.views.face import Draft, Editing
from console.views.lines import Line, Span, dotted
from console.views.session_actions import TEXT_FIELD, ask_to_stop, go_to_terminal


class AgentsView(AgentList):
    NAME = "agents"
    TITLE = "Agents"
    ABOUT = (
        "Each live agent, with those that need you first: what it is doing, how full its context is, and for "
        "how long. The detail ends in its timeline, latest first. The filter finds ended agents too."
    )

    def brief(self) -> str:
        return "none running"

    def empty_detail(self) -> Sequence[Line]:
        if self.filter and self.loaded.ended is None:
            return [[Span("Looking among the ended agents…", "dim")]]
        return super().empty_detail()

    def introduction(self) -> Sequence[Line]:
        return [
            [Span("No agent is running.")],
            [Span("Each one shows here from its start, once its client is connected:", "dim")],
            [Span("  celldeck connect claude", "accent")],
        ]

    def hint(self, action: Action) -> Hint | None:
        if action.id == "agents.open" and self.selected:
            if self._is_on_the_board(self.selected):
                return Hint("Answer")
            if self.selected.standing == STUCK:
                return Hint("Packet")
        if action.id == "agents.ended" and self.shows_ended:
            return Hint("Hide ended")
        return super().hint(action)

    @property
    def entry(self) -> Entry:
        assert self.selected
        return self.selected

    def _lacks_agent(self) -> str | None:
        if self.selected is None:
            return "No agent is selected."
        return None

    def _cannot_stop(self) -> str | None:
        if self.selected is None:
            return self._lacks_agent()
        agent = self.selected.agent
        if not agent.has_turn:
            return f"{self.selected.label} has no turn to stop."
        if not agent.can(STOPS):
            return f"{self.selected.label} can be stopped only in its own terminal."
        return None

    def _is_not_stuck(self) -> str | None:
        if self.selected and self.selected.trip is None:
            return f"{self.selected.label} is not stuck, so it has no packet."
        return self._lacks_agent()

    def _is_on_the_board(self, entry: Entry) -> bool:
        if entry.standing in (FINISHED, FAILED):
            return not entry.agent.record.headless
        return bool(entry.asks) and entry.standing == NEEDS_YOU

    @action("agents.open", "enter", "Read", "Go to its wait or its packet, or read it", off=_lacks_agent)
    def open(self) -> None:
        if self._is_on_the_board(self.entry):
            self.go_to_wait()
        elif self.entry.standing == STUCK:
            self.packet()
        else:
            self.read()

    @action(
        "agents.message",
        "m",
        "Message",
        "Send it a message, which wakes it if it is idle",
        off=_lacks_agent,
        writes=True,
        guarded=True,
        opens_text=True,
    )
    def message(self) -> None:
        agent = self.entry.agent

        def send(editing: Editing) -> None:
            text = editing.values["text"]
            editing.save(lambda: Agents(self.home).send(agent.id, text), self.face.flash)

        heading = f"Message to {self.entry.label}"
        if agent.state == ENDED:
            heading += ", which gets it if it is resumed"
        self.face.edit(Draft(heading, [TEXT_FIELD], send, enter_submits=True, subject=agent.id))

    @action("agents.stop", "x", "Stop", "Stop its turn", off=_cannot_stop, writes=True, guarded=True)
    def stop(self) -> None:
        ask_to_stop(self, self.entry.agent.id, self.entry.label)

    @action(
        "agents.visit", "w", "Terminal", "Go to its tmux pane, or copy its resume command", off=_lacks_agent
    )
    def visit(self) -> None:
        go_to_terminal(self, SessionRecord(self.entry.agent.id))

    @action("agents.seal", "s", "Seal", "Seal a handoff from what it did", off=_lacks_agent, writes=True)
    def seal(self) -> None:
        from console.views.delx.seal import seal_for_session

        seal_for_session(self, self.entry.agent.id)

    @action("agents.wait", "a", "Answer", "Go to what it asks you", off=_lacks_agent, footer=False)
    def go_to_wait(self) -> None:
        self.face.jump("questions", self.entry.agent.id)

    @action("agents.packet", "p", "Packet", "Show what a stuck agent tried", off=_is_not_stuck, footer=False)
    def packet(self) -> None:
        title, state = f"Packet of {self.entry.label}", self.entry.trip
        assert state
        self.face.perform(lambda: Governor(self.home).packet(state), lambda text: self.face.read(title, text))

    @action("agents.read", "v", "Read", "Read its detail with nothing cut", off=_lacks_agent, footer=False)
    def read(self) -> None:
        agent = self.entry.agent
        self.face.read(dotted(agent.place, agent.record.client, agent.id), *self.whole_detail(self.entry))

    @action("agents.ended", "e", "Ended", "Show or hide the agents that have ended")
    def fold(self) -> None:
        self.shows_ended = not self.shows_ended
        self.face.reload()


VIEW = AgentsView
