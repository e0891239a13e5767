"""Keeps what the operator sees of one session: its private record, its timeline and its open requests."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from cells.home import Home, timeline
from cells.home.agents import FAILED, FINISHED, AgentRecord, AgentRecords
from cells.home.documents import Members
from cells.home.masking import excerpt
from cells.home.processes import exists
from cells.home.sessions import ENDED, IDLE, WORKING, Sessions
from cells.home.text import clip

if TYPE_CHECKING:
    from cells.governor import ToolResult
    from cells.requests import Request, Requests

LINE_CHARS = 160
MESSAGE_CHARS = 20_000
TODOS_KEPT = 100
PLACE = ("client", "project", "branch", "folder", "title")


class Activity:
    """For the session `id` or, with `agent`, for that subagent of it. A subagent never sets its parent's state."""

    def __init__(self, home: Home, id: str, agent: str = ""):
        self.home, self.id, self.agent = home, id, agent
        self.records = AgentRecords(home)
        self.timeline = timeline.Timeline(home, id)

    def current(self) -> AgentRecord:
        return self.records.get(self.id)

    def seen(
        self,
        known: AgentRecord,
        facts: Mapping[str, str],
        identify: Callable[[], dict[str, Any]],
        *,
        anew: bool,
    ) -> None:
        """Make sure that the session is on record as alive. `identify` is costly, so it is called only if not."""
        changed = {
            name: facts[name] for name in PLACE if name in facts and facts[name] != getattr(known, name)
        }
        is_on_record = known.state not in ("", ENDED) and (not known.pid or exists(known.pid))
        if anew or not is_on_record:
            self._enter(IDLE, subagents={}, stop_asked=False, **changed, **identify())
            self.records.tidy()
        elif changed:
            self.records.record(self.id, **changed)

    def note(self, **facts: Any) -> None:
        """Set members of the record, such as `model`. Empty values are passed over."""
        known = self.current()
        changed = {name: value for name, value in facts.items() if value and getattr(known, name) != value}
        if changed and known.state:
            self.records.record(self.id, **changed)

    def note_facts(self, **facts: str) -> None:
        """Keep what only the client's own package understands. An empty value removes its fact."""

        def change(members: Members) -> None:
            merged = members.get("facts", {}) | facts
            members["facts"] = {name: value for name, value in merged.items() if value}

        known = self.current()
        if known.state and any(known.facts.get(name, "") != value for name, value in facts.items()):
            self.records.edit(self.id, change)

    def log(self, kind: str, text: str, key: str = "") -> None:
        self.timeline.add(kind, excerpt(text, LINE_CHARS), agent=self.agent, key=key)

    def turn_started(self, prompt: str = "") -> None:
        """`prompt` is what a person typed, if one did."""
        if self.agent:
            return
        facts: dict[str, Any] = {"stop_asked": False}
        if prompt:
            facts["prompt"] = clip(prompt, MESSAGE_CHARS)
            # Two connected hooks report one prompt within the same moment.
            self.log(timeline.PROMPT, prompt, key=f"{self.home.clock() // 2} {prompt[:80]}")
        self._enter(WORKING, **facts)
        self.close_requests()

    def working(self) -> None:
        if not self.agent and self.current().state != WORKING:
            self._enter(WORKING)

    def mark(self, state: str) -> None:
        if not self.agent and self.current().state != state:
            self._enter(state)

    def calls_ended(self, results: "Iterable[tuple[str, ToolResult]]") -> None:
        from cells.agent.calls import call_words

        for key, result in results:
            words = call_words(result.tool, result.arguments)
            if result.stopped:
                self.timeline.add(timeline.TOOL, f"{words}: stopped", agent=self.agent, key=key)
            else:
                kind = timeline.FAILURE if result.failed else timeline.TOOL
                self.timeline.add(kind, words, agent=self.agent, key=key)

    def turn_ended(self, message: str, *, failed: bool = False) -> None:
        outcome = FAILED if failed else FINISHED
        self._enter(IDLE, outcome=outcome, message=clip(message, MESSAGE_CHARS), stop_asked=False)
        self.close_requests()
        self.log(timeline.FAILURE if failed else timeline.TURN, f"{outcome}: {message}".removesuffix(": "))
        if failed or self._is_finishing_announced():
            self._notify(f"{outcome} {self.id} {self.current().since}", f"has {outcome}: {message}")

    def interrupted(self, words: str = "the turn was interrupted") -> None:
        """The turn was cut short, by Esc or a refusal. Whoever did that knows, so it is not listed as a wait."""
        if self.agent:
            return
        self._enter(IDLE, stop_asked=False)
        Sessions(self.home).record(self.id, state=IDLE)
        self.close_requests()
        self.log(timeline.TURN, words)

    def ended(self, words: str = "the session ended") -> None:
        self.records.end(self.id)
        self.close_requests(of_subagents_too=True)
        self.log(timeline.GONE, words)

    def subagent_started(self, kind: str) -> None:
        def add(members: Members) -> None:
            members.setdefault("subagents", {}).setdefault(self.agent, [kind, self.home.clock()])

        self.records.edit(self.id, add)
        self.log(timeline.SUBAGENT, f"{kind or 'a subagent'} started", key=f"{self.agent} started")

    def subagent_ended(self) -> None:
        self.close_requests()
        if self.agent in self.current().subagents:
            kind, _ = self.records.edit(
                self.id, lambda members: members["subagents"].pop(self.agent, ("", 0))
            )
            self.log(timeline.SUBAGENT, f"{kind or 'a subagent'} finished", key=f"{self.agent} finished")

    def set_todos(self, todos: Mapping[str, tuple[str, str]]) -> None:
        """The whole to-do list, by id: a status ("pending", "in_progress" or "completed") and the words."""
        if not self.agent:
            kept = list(todos.items())[-TODOS_KEPT:]
            listed = {name: [status, clip(words, LINE_CHARS)] for name, (status, words) in kept}
            self.records.record(self.id, todos=listed)

    @property
    def requests(self) -> "Requests":
        from cells.requests import Requests

        return Requests(self.home)

    def open_requests(self) -> "list[Request]":
        """The session's, with its subagents'. Until some agent has asked something, this imports nothing."""
        if not self.home.private("requests").is_dir():
            return []
        return self.requests.of(self.id)

    def named(self, request: "Request") -> "Request":
        """The request as this session's, with an id of its own."""
        return self.requests.named(request._replace(session=self.id, agent=request.agent or self.agent))

    def list_request(self, request: "Request") -> "Request":
        """List a request that is answered through the client's `Reach`, or not from here at all."""
        request = self.named(request)
        self.requests.put(request)
        self.announce(request)
        return request

    def announce(self, request: "Request") -> None:
        self.log(timeline.ASKED, request.text, key=request.id)
        self._notify(f"request {request.id}", f"needs you: {request.text}")

    def answered_elsewhere(self, request: "Request") -> None:
        if self.requests.close(request):
            self.log(timeline.DECIDED, f"settled in its own terminal: {request.text}")

    def close_requests(self, *, of_subagents_too: bool = False) -> None:
        """The agent has moved on, so it no longer waits on anything that it asked."""
        for request in self.open_requests():
            if of_subagents_too or request.agent == self.agent:
                self.answered_elsewhere(request)

    def _enter(self, state: str, **facts: Any) -> None:
        self.records.record(self.id, **{"state": state, "since": self.home.clock(), "outcome": "", **facts})

    def _is_finishing_announced(self) -> bool:
        from cells.home.notices import NoticeSettings
        from cells.home.settings import load_settings

        agent = self.current()
        is_waiting_for_the_operator = not (agent.headless or agent.subagents)
        return is_waiting_for_the_operator and load_settings(self.home, NoticeSettings).announce_finished

    def _notify(self, event: str, words: str) -> None:
        from cells.home.notices import announce

        announce(self.home, event, f"{self.current().project or self.id[:12]} {excerpt(words, 300)}")
