"""The agents as the operator sees them, and what the operator can do to one."""

import shlex
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cells.agent.clients import CLIENTS, client_can, client_named
from cells.agent.clients.client import STOPS
from cells.agent.clients.reach import Progress
from cells.agent.oversight.lookout import Lookout, Seen
from cells.agent.oversight.unconfirmed import Unconfirmed, words_of
from cells.agent.oversight.waking import Waker
from cells.home import BadInput, Conflict, Home, NotFound, Refusal
from cells.home.agents import FAILED, AgentRecord, AgentRecords
from cells.home.authority import require_operator
from cells.home.masking import excerpt
from cells.home.sessions import ENDED, IDLE, NEEDS_YOU, SILENT, SILENT_AFTER, WORKING, SessionRecord, Sessions
from cells.home.timeline import DECIDED, PROMPT, Moment, Timeline
from cells.requests import Request

if TYPE_CHECKING:
    from cells.agent.terminals import Terminal

MOMENTS_SHOWN = 200


class Subagent(NamedTuple):
    id: str
    kind: str
    state: str  # WORKING or NEEDS_YOU
    since: float
    progress: Progress


class Agent(NamedTuple):
    record: AgentRecord  # its id, client, project, branch, folder, title, prompt, outcome, to-do list
    state: str  # NEEDS_YOU, WORKING, IDLE, SILENT or ENDED
    since: float
    requests: tuple[Request, ...] = ()
    progress: Progress = Progress()
    subagents: tuple[Subagent, ...] = ()

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def place(self) -> str:
        return place_of(self.record.project or self.id[:12], self.record.branch)

    @property
    def model(self) -> str:
        return self.progress.model or self.record.model

    @property
    def message(self) -> str:
        """The last that it said."""
        if self.record.outcome:
            return self.record.message or self.progress.message
        return self.progress.message or self.record.message

    @property
    def context_share(self) -> float | None:
        """How full its context is, from 0 to 1, where its client tells."""
        size = self.progress.context_size or self.record.context_size
        if not (size and self.progress.tokens):
            return None
        return min(self.progress.tokens / size, 1.0)

    @property
    def has_turn(self) -> bool:
        """Whether it, or a subagent of it, is at work or waits for a decision."""
        return bool(self.requests or self.subagents) or self.record.state not in (IDLE, ENDED)

    def can(self, ability: str) -> bool:
        """Whether its client declares the ability, such as `WAKES` or `STOPS`."""
        return self.state != ENDED and client_can(self.record.client, ability)


class Detail(NamedTuple):
    agent: Agent
    timeline: list[Moment]  # latest first

    @property
    def prompt(self) -> str:
        return self.agent.record.prompt

    @property
    def message(self) -> str:
        return self.agent.message


def place_of(project: str, branch: str) -> str:
    """ "shop/fix-login", or just "shop" on the main branch."""
    if branch in ("", "main", "master"):
        return project
    return f"{project}/{branch}"


class Agents:
    """Keep this object: it reads again only what has changed. An open console asks it a few times a second."""

    def __init__(self, home: Home, lookout: Lookout | None = None):
        self.home = home
        self.lookout = lookout or Lookout(home)
        self._records: AgentRecords = self.lookout.records
        self._sessions = Sessions(home)
        self._waker = Waker(home, self.lookout)
        self._unconfirmed = Unconfirmed(home)
        self._confirmed: set[str] = set()

    @property
    def sources(self) -> list[Path]:
        """What to watch. Esc, a kill and a running tool change none of these, so also ask twice a second."""
        return self.lookout.sources

    def live(self) -> list[Agent]:
        """Those that need the operator first, then the working ones, then the idle ones."""
        agents = [self._agent(seen) for seen in self.lookout.look()]
        # The list of the others may be some seconds old, and must not bring back one that has ended since.
        self._confirmed.update(agent.id for agent in agents)
        agents += [
            self._of_session(each) for each in self._unconfirmed.recent() if each.id not in self._confirmed
        ]
        return sorted(agents, key=_urgency)

    def ended(self) -> list[Agent]:
        """All that `live` leaves out, latest first. This reads every record, so ask only when they are wanted."""
        live = {agent.id for agent in self.live()}
        found = {record.id: self._of_session(record) for record in self._sessions.all().values()}
        found |= {record.id: Agent(record, ENDED, record.since) for record in self._records.ended()}
        return sorted(
            (agent for agent in found.values() if agent.id not in live), key=lambda agent: -agent.since
        )

    def get(self, session: str) -> Agent:
        """By its id, or by the start of one."""
        record = self._records.get(session)
        if not record.state:
            session = self._sessions.resolve(session, also=[record.id for record in self._records.live()])
        for seen in self.lookout.look([session]):
            return self._agent(seen)
        record = self._records.get(session)
        if record.state:
            return Agent(record, ENDED, record.since)
        return self._of_session(self._sessions.get(session))

    def detail(self, session: str) -> Detail:
        agent = self.get(session)
        return Detail(agent, Timeline(self.home, agent.id).latest(MOMENTS_SHOWN))

    def send(self, session: str, text: str) -> str:
        """Give the agent the operator's words, and wake it if it is idle. Gives a sentence on how that went."""
        require_operator(self.home)
        agent = self.get(session)
        questions = self._waker.questions
        if not questions.settings.deliver_in_round:
            raise Refusal(
                "messages go as notes: celldeck config set deferred-questions.deliver_in_round true"
            )
        questions.note(agent.id, text)
        questions.settle()
        Timeline(self.home, agent.id).add(PROMPT, excerpt(text, 160))
        if agent.state == ENDED:
            return f"{agent.place} has ended: it gets the message if it is resumed."
        if self._records.get(agent.id).state:
            self._records.record(agent.id, outcome="", prompt=text)
        if agent.record.state != IDLE or agent.requests:
            return f"{agent.place} gets the message at its next step."
        self._count_as_prompt(agent, text)
        why_not = self._waker.wake(agent.record, at_once=True)
        if why_not:
            return f"{agent.place} gets the message at its next prompt: {why_not}."
        return f"Sent to {agent.place}."

    def wake_waiting(self, sessions: Iterable[str] | None = None) -> None:
        """Wake each idle agent, or each of `sessions`, that an answer or a note waits for. Never refuses."""
        if self.home.read_only:
            return
        with suppress(Refusal):
            self._waker.wake_waiting(sessions)

    def stop(self, session: str) -> str:
        """End the agent's turn, as far as its client allows. Gives a sentence that says what will happen."""
        self.home.require_writable()
        require_operator(self.home)
        agent = self.get(session)
        if not agent.has_turn:
            raise Conflict(f"{agent.place} has no turn to stop")
        if not agent.can(STOPS):
            raise BadInput(f"{agent.place} cannot be stopped from here: its client gives us no way")
        words = self.lookout.reach(agent.record).stop(agent.record, list(agent.requests))
        Timeline(self.home, agent.id).add(DECIDED, "you stopped its turn")
        return words

    def pane_of(self, agent: Agent) -> str:
        """The tmux pane that the agent truly runs in, or "". This asks tmux."""
        terminal = self._terminal(agent)
        if terminal is None:
            return ""
        return terminal.pane

    def visit(self, session: str, own_tmux_socket: str) -> str | None:
        """Go to its pane, if that is in the caller's tmux. Failing that, gives the command that leads to it."""
        agent = self.get(session)
        terminal = self._terminal(agent)
        if terminal and terminal.socket == own_tmux_socket:
            terminal.visit()
            return None
        if terminal:
            return shlex.join(["tmux", "-S", terminal.socket, "attach", "-t", terminal.pane])
        trusted = self._records.get(agent.id)
        if trusted.client not in CLIENTS or not client_named(trusted.client).resume:
            raise NotFound(f"no terminal and no resume command are on record for {agent.place}")
        return f"cd {shlex.quote(trusted.folder)} && {client_named(trusted.client).resume} {shlex.quote(agent.id)}"

    def _count_as_prompt(self, agent: Agent, text: str) -> None:
        """The words start a turn, as a typed prompt would, so they too end a trip."""
        from cells.governor import Governor, Prompt

        with suppress(Refusal):
            Governor(self.home).observe(agent.id, Prompt(text))

    def _terminal(self, agent: Agent) -> "Terminal | None":
        if agent.state == ENDED or not agent.record.pid:
            return None
        return self.lookout.reach(agent.record).terminal(agent.record)

    def _agent(self, seen: Seen) -> Agent:
        record, requests = seen
        state, since = record.state, record.since
        if requests:
            state, since = NEEDS_YOU, requests[0].created
        elif record.outcome == FAILED:
            state = NEEDS_YOU
        elif state == WORKING and record.headless and self._is_silent(record):
            state = SILENT
        progress = self.lookout.progress(record)
        if record.state != WORKING:
            progress = progress._replace(tool="", tool_since=0.0)
        subagents = tuple(self._subagent(seen, name) for name in record.subagents)
        return Agent(record, state, since, requests, progress, subagents)

    def _subagent(self, seen: Seen, name: str) -> Subagent:
        kind, since = seen.record.subagents[name]
        is_asking = any(request.agent == name for request in seen.requests)
        state = NEEDS_YOU if is_asking else WORKING
        return Subagent(name, kind, state, since, self.lookout.progress(seen.record, name))

    def _is_silent(self, record: AgentRecord) -> bool:
        return self.home.clock() - self._sessions.of([record.id])[record.id].last_seen > SILENT_AFTER

    def _of_session(self, session: SessionRecord) -> Agent:
        return Agent(words_of(session), session.activity(self.home.clock()) or IDLE, session.last_seen)


def _urgency(agent: Agent) -> tuple[int, float, str]:
    """Within a group the order is by when the process started, so that a row does not move at each step."""
    if agent.state == NEEDS_YOU:
        return 0, agent.since, agent.id
    groups = {WORKING: 1, IDLE: 2}
    return groups.get(agent.state, 3), agent.record.started, agent.id
