"""Everything that waits for the operator, and the verbs that settle it."""

import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cells.agent.clients import client_can
from cells.agent.clients.client import WAKES
from cells.agent.oversight.lookout import Seen
from cells.agent.oversight.roster import Agents, place_of
from cells.home import BadInput, Conflict, Disabled, Home, NotFound, Refusal
from cells.home.agents import FAILED, FINISHED, AgentRecord
from cells.home.authority import require_operator
from cells.home.locks import PRIVATE, locked
from cells.home.sessions import SessionRecord, Sessions, shard
from cells.home.text import one_line
from cells.questions import Item, Questions, Reading
from cells.requests import ANSWER, DENY, PERMISSION, PLAN, QUESTION, Decision, Request, typed_answer

DEFERRED = "deferred"
BLOCKING = (PERMISSION, QUESTION, PLAN)
URGENCY = {PERMISSION: 0, QUESTION: 0, PLAN: 0, FAILED: 1, DEFERRED: 2, FINISHED: 3}
LINE_CHARS = 200


class Wait(NamedTuple):
    """It has a `request` if its kind is one of `BLOCKING`, an `item` if it is DEFERRED, and else a `message`."""

    id: str
    kind: str
    session: str
    client: str
    project: str
    branch: str
    text: str  # one line
    options: tuple[str, ...]
    created: float
    why_not: str = ""  # why it cannot be answered from here
    request: Request | None = None
    item: Item | None = None
    message: str = ""  # the turn's last message, or its error

    @property
    def answerable(self) -> bool:
        return not self.why_not

    @property
    def place(self) -> str:
        return place_of(self.project or self.session[:12] or "any session", self.branch)


class Waits:
    """Keep this object: it reads again only what has changed.

    Each verb takes the `Wait` that the operator was shown, and acts only if that very one is still open.
    It gives a sentence that says what was done. `source` is for the timeline, such as "the phone".
    """

    def __init__(self, home: Home, agents: Agents | None = None):
        self.home = home
        self.agents = agents or Agents(home)
        self.questions = Questions(home)

    @property
    def sources(self) -> list[Path]:
        """What to watch. An answer in a client's own dialog changes none of these, so also ask twice a second."""
        return [*self.agents.sources, self.questions.path]

    def all(self) -> list[Wait]:
        """Most urgent first, and within that oldest first."""
        return _in_order([*self.of_agents(), *self.deferred()])

    def of_agents(self) -> list[Wait]:
        """All but the deferred questions, so this works whatever the state of the ledger."""
        return _in_order([wait for seen in self.agents.lookout.look() for wait in _waits_of(seen)])

    def get(self, id: str) -> Wait:
        id = id.removeprefix("#")
        waits = self.deferred() if id.isdigit() else self.of_agents()
        for wait in waits:
            if wait.id == id:
                return wait
        raise NotFound(f"nothing waits under {one_line(id, 40)}: it may be settled; see celldeck board list")

    def decide(self, wait: Wait, decision: Decision, source: str = "") -> str:
        """Allow, deny or answer a permission, a client's question or a plan."""
        from cells.requests import decided_words, send_to_holder

        self._require_operator()
        request = wait.request
        if request is None:
            raise BadInput(f"{wait.id} is {_KINDS[wait.kind]}")
        # One at a time for an agent, because its dialogs may be answered by keys.
        with locked(self.home, f"{PRIVATE}deciding-{shard(request.session)}"):
            agent, request = self._still_asking(request)
            request.check(decision)
            if request.holder:
                send_to_holder(self.home, request, decision)
            else:
                self.agents.lookout.reach(agent).decide(agent, request, decision)
                self.agents.lookout.requests.close(request)
        words = decided_words(request, decision)
        self._log(request.session, request.agent, source, words)
        return f"{words[0].upper()}{words[1:]}"

    def answer(self, wait: Wait, answers: list[str], source: str = "", reading: Reading = "either") -> str:
        """Answer a client's questions, one text for each, or a deferred question. A text may be an option's number."""
        if wait.item:
            self._require_operator()
            item = self.questions.answer(wait.item.identity, " ".join(answers), reading)
            self.questions.settle()
            if source:
                self._log(item.session, "", source, f"answered #{item.id}: {item.answer}")
            self.agents.wake_waiting([item.session])
            return f"Answered #{item.id}: {one_line(item.answer, LINE_CHARS)}"
        if wait.request is None or wait.kind != QUESTION:
            raise BadInput(f"{wait.id} is {_KINDS[wait.kind]}")
        questions = wait.request.questions
        if len(questions) == 1 and len(answers) > 1:
            answers = [("," if questions[0].several else " ").join(answers)]
        if wait.answerable and len(answers) != len(questions):
            raise BadInput(f"{wait.id} asks {len(questions)} questions: give one answer for each")
        typed = tuple(map(typed_answer, questions, answers))
        return self.decide(wait, Decision(ANSWER, answers=typed), source)

    def reply(self, wait: Wait, text: str) -> str:
        """Send words to an agent whose turn has ended, which wakes it. To a plan, they are feedback."""
        if wait.kind == PLAN:
            return self.decide(wait, Decision(DENY, text))
        if wait.kind not in (FINISHED, FAILED):
            raise BadInput(f"{wait.id} is {_KINDS[wait.kind]}")
        self._require_operator()
        self._still_waiting(wait)
        return self.agents.send(wait.session, text)

    def dismiss(self, wait: Wait) -> str:
        """Take a finished or failed turn off the board. The agent is told nothing."""
        if wait.kind not in (FINISHED, FAILED):
            raise BadInput(f"{wait.id} is {_KINDS[wait.kind]}")
        self._require_operator()
        records = self.agents.lookout.records
        with locked(self.home, records.lock_of(wait.session)):
            self._still_waiting(wait)
            records.record(wait.session, outcome="")
        return f"Dismissed {wait.place}"

    def _log(self, session: str, subagent: str, source: str, words: str) -> None:
        from cells.agent.activity import Activity
        from cells.home.timeline import DECIDED

        by = f"from {source}, you" if source else "you"
        with suppress(Refusal):
            Activity(self.home, session, subagent).log(DECIDED, f"{by} {words}")

    def _require_operator(self) -> None:
        self.home.require_writable()
        require_operator(self.home)

    def _still_asking(self, request: Request) -> tuple[AgentRecord, Request]:
        """The agent, and the request as it is listed now: the same content, but perhaps with no holder."""
        from cells.requests import too_late

        for record, requests in self.agents.lookout.look([request.session]):
            for listed in requests:
                if listed.fingerprint == request.fingerprint:
                    return record, listed
                if listed.id == request.id:
                    raise Conflict(f"{request.id} has changed since you saw it: look at it again")
        raise Conflict(too_late(request))

    def _still_waiting(self, wait: Wait) -> None:
        record = self.agents.lookout.records.get(wait.session)
        if not record.outcome or _turn_id(record) != wait.id:
            raise Conflict(f"{wait.place} has moved on since that turn")

    def deferred(self) -> list[Wait]:
        try:
            waiting = self.questions.board().waiting
        except Disabled:
            return []
        askers = Sessions(self.home).of(item.session for item in waiting)
        return [_deferred_wait(item, askers[item.session]) for item in waiting]


_KINDS = {
    PERMISSION: "a permission: allow or deny it",
    QUESTION: "a question: answer it",
    PLAN: "a plan: allow it, or deny it with a message",
    DEFERRED: "a deferred question: answer it",
    FINISHED: "a finished turn: reply to it or dismiss it",
    FAILED: "a failed turn: reply to it or dismiss it",
}


def _in_order(waits: list[Wait]) -> list[Wait]:
    return sorted(waits, key=lambda wait: (URGENCY[wait.kind], wait.created))


def _deferred_wait(item: Item, asker: SessionRecord) -> Wait:
    who = (item.session, asker.client, asker.project, asker.branch)
    return Wait(str(item.id), DEFERRED, *who, item.question, tuple(item.options), item.created, item=item)


def _waits_of(seen: Seen) -> list[Wait]:
    record = seen.record
    if seen.requests:
        return [_request_wait(record, request) for request in seen.requests]
    # While its subagents work, an agent that has ended its turn waits for them, and not for the operator.
    is_delegating = record.outcome == FINISHED and record.subagents
    if not record.outcome or record.headless or is_delegating:
        return []
    return [_turn_wait(record)]


def _request_wait(record: AgentRecord, request: Request) -> Wait:
    who = (record.id, record.client, record.project, record.branch)
    what = (request.text, request.options, request.created)
    return Wait(request.id, request.kind, *who, *what, request.why_not, request=request)


def _turn_wait(record: AgentRecord) -> Wait:
    why_not = ""
    if not client_can(record.client, WAKES):
        why_not = "its client cannot be woken, so a reply waits for its next prompt"
    who = (record.id, record.client, record.project, record.branch)
    what = (_gist(record), (), record.since)
    return Wait(_turn_id(record), record.outcome, *who, *what, why_not, message=record.message)


def _gist(record: AgentRecord) -> str:
    """An agent's question to the operator is at the end of its message, and a provider's error is in its JSON."""
    lines = record.message.strip().splitlines()
    if not lines:
        return f"The turn {record.outcome}"
    if record.outcome == FINISHED and lines[-1].rstrip("*_ ").endswith(("?", "？")):
        return one_line(lines[-1], LINE_CHARS)
    if record.outcome == FAILED:
        cause = re.search(r'"message": ?"([^"\\{]+)"', record.message)
        if cause:
            return one_line(cause[1], LINE_CHARS)
    return one_line(record.message, LINE_CHARS)


def _turn_id(record: AgentRecord) -> str:
    return f"t{zlib.crc32(f'{record.id} {record.since}'.encode(errors='replace')):08x}"[:8]
