"""The true state of each live agent: its record, checked against its process and what its client shows."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from cells.agent.clients import CLIENTS, client_named
from cells.agent.clients.reach import Progress, Reach, Sight
from cells.home import Home, Refusal
from cells.home.agents import FAILED, AgentRecord, AgentRecords
from cells.home.locks import locked
from cells.home.processes import Process, exists
from cells.home.sessions import ENDED, IDLE, NEEDS_YOU, WORKING, Sessions
from cells.home.text import digest
from cells.requests import QUESTION, Request, Requests

# A process that exists may be a zombie, or another with the same id. Finding that out costs more.
PROCESS_CHECKED_FOR = 0.9
UNLISTED = "its client does not tell us what it asks"


class Seen(NamedTuple):
    record: AgentRecord
    requests: tuple[Request, ...]  # oldest first


class Lookout:
    """What it finds out is also written back, so that every process sees the same. A read-only one only looks."""

    def __init__(self, home: Home):
        self.home = home
        self.records = AgentRecords(home)
        self.requests = Requests(home)
        self._reaches: dict[str, Reach] = {}
        self._running: dict[Process, float] = {}
        self._announced: set[str] = set()

    @property
    def sources(self) -> list[Path]:
        return [self.records.path, self.requests.path]

    def look(self, sessions: Collection[str] | None = None) -> list[Seen]:
        """Every live agent, or those of `sessions` that live."""
        if sessions is not None and not sessions:
            return []
        requests = self.requests.all()  # first: a request's agent is on record before it is listed
        records = self.records.live()
        by_session = defaultdict(list)
        for request in requests:
            by_session[request.session].append(request)
        wanted = [record for record in records if sessions is None or record.id in sessions]
        found = [self._checked(record, by_session[record.id]) for record in wanted]
        live = {record.process for record in records}
        self._running = {process: at for process, at in self._running.items() if process in live}
        if sessions is None and not self.home.read_only:
            self.requests.sweep({request.session for request in requests} - {record.id for record in records})
        return [seen for seen in found if seen.record.state != ENDED]

    def reach(self, record: AgentRecord) -> Reach:
        if record.client not in self._reaches:
            reach = Reach(self.home)
            if record.client in CLIENTS:
                reach = client_named(record.client).reach(self.home)
            self._reaches[record.client] = reach
        return self._reaches[record.client]

    def progress(self, record: AgentRecord, subagent: str = "") -> Progress:
        """Transcripts' formats are not stable, so any failure to read one costs only this."""
        with suppress(Exception):
            return self.reach(record).progress(record, subagent)
        return Progress()

    def _checked(self, record: AgentRecord, requests: list[Request]) -> Seen:
        if record.pid and not self._is_running(record.process):
            sight = Sight(ENDED)
        else:
            sight = self._sight(record, requests)
        changed = {request.id: request for request in sight.changed}
        still_open = tuple(changed.get(each.id, each) for each in requests if each.id not in sight.closed)
        seen = _as_seen(record, sight, self.home.clock())
        if seen != record or sight.closed or sight.changed or sight.ended_subagents:
            with suppress(Refusal):
                self._correct_waits(record, requests, sight)
                self._correct_state(record, sight)
                seen = self.records.get(record.id)
        if sight.state == NEEDS_YOU and not still_open:
            still_open = (_unlisted(record, sight),)
            self._announce_once(still_open[0])
        return Seen(seen, still_open)

    def _announce_once(self, request: Request) -> None:
        from cells.agent.activity import Activity

        if request.id not in self._announced:
            self._announced.add(request.id)
            with suppress(Refusal):
                Activity(self.home, request.session).announce(request)

    def _sight(self, record: AgentRecord, requests: list[Request]) -> Sight:
        try:
            return self.reach(record).look(record, requests)
        except Refusal:
            return Sight()
        except Exception as error:  # noqa: BLE001
            from cells.home.faults import log_error

            log_error(self.home, record.client, error)
            return Sight()

    def _correct_waits(self, record: AgentRecord, requests: list[Request], sight: Sight) -> None:
        """Each step names one request or subagent, so none needs the record's lock."""
        from cells.agent.activity import Activity

        activity = Activity(self.home, record.id)
        for request in requests:
            if request.id in sight.closed:
                activity.answered_elsewhere(request)
        for request in sight.changed:
            self.requests.revise(request)
        for subagent in sight.ended_subagents:
            Activity(self.home, record.id, subagent).subagent_ended()

    def _correct_state(self, record: AgentRecord, sight: Sight) -> None:
        """Write what was seen, unless an event has told something newer meanwhile."""
        from cells.agent.activity import Activity

        if _as_seen(record, sight, 0) == record:
            return
        activity = Activity(self.home, record.id)
        with locked(self.home, self.records.lock_of(record.id)):
            if activity.current().since != record.since:
                return
            if sight.state == ENDED:
                activity.ended("its process has gone")
            elif sight.failure:
                activity.turn_ended(sight.failure, failed=True)
            elif sight.state == IDLE:
                activity.interrupted()
            else:
                activity.working()
        Sessions(self.home).record(record.id, state=sight.state)
        if sight.state == ENDED:
            from cells.governor import Governor

            Governor(self.home).end(record.id)

    def _is_running(self, process: Process) -> bool:
        now = self.home.clock()
        if not exists(process.pid):
            return False
        if abs(now - self._running.get(process, 0.0)) < PROCESS_CHECKED_FOR:
            return True
        if not process.is_running():
            return False
        self._running[process] = now
        return True


def _as_seen(record: AgentRecord, sight: Sight, now: float) -> AgentRecord:
    if sight.failure and record.outcome != FAILED:
        return replace(record, state=IDLE, since=now, outcome=FAILED, message=sight.failure)
    if sight.state in (WORKING, IDLE, ENDED) and sight.state != record.state:
        return replace(record, state=sight.state, since=now, outcome="")
    return record


def _unlisted(record: AgentRecord, sight: Sight) -> Request:
    """Stands for a dialog that no event told us of."""
    created = sight.since or record.since
    return Request(
        QUESTION,
        sight.waits_for or "A dialog in its terminal",
        why_not=UNLISTED,
        id="d" + digest(f"{record.id} {created}")[:7],
        session=record.id,
        created=created,
    )
