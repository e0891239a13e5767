"""Waking an idle Claude Code with an answer: a hook that it runs in the background.

One waiter lives for a Claude Code process, through its turns and its sessions (`/clear` starts another),
because a turn that is interrupted ends with no event at which another waiter could start. It ends when it
has woken the session, or with that process.
"""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from cells.agent.clients.claude import CLIENT, host
from cells.agent.clients.claude.status import StatusFile
from cells.agent.clients.event import Event
from cells.agent.context import Context
from cells.home import Busy, Home, Refusal
from cells.home.agents import AgentRecord, AgentRecords
from cells.home.disk import stamp
from cells.home.folders import make_private_folder
from cells.home.locks import PRIVATE, locked
from cells.home.processes import exists
from cells.home.sessions import IDLE, WORKING
from cells.questions import Questions

LOOK_EVERY = 0.1
CHECK_EVERY = 0.5
# A waiter that has just woken the session may need this long to end.
HANDOVER_SECONDS = 1.5


def handle(home: Home, members: dict[str, Any], context: Context) -> bool:
    """True when an answer has been written, with which the session is to be woken."""
    if host.is_another_program(members, context):
        return False
    event = Event(home, CLIENT, members, context)
    where = host.whereabouts(event)
    if where["headless"] or not where["pid"]:
        return False
    with ExitStack() as stack:
        try:
            stack.enter_context(_only_waiter(home, where["pid"]))
        except Busy:
            return False
        return _wait(event, where)


@contextmanager
def _only_waiter(home: Home, pid: int) -> Iterator[None]:
    """The mark holds our process id, so the hook's shell can see that a waiter lives without starting Python."""
    mark = make_private_folder(home, "sockets") / f"waiter-{pid}"
    with locked(home, f"{PRIVATE}waiter-{pid}", HANDOVER_SECONDS):
        mark.touch(0o600)
        mark.write_text(f"{os.getpid()}\n")
        try:
            yield
        finally:
            mark.unlink(missing_ok=True)


def _wait(event: Event, where: dict[str, Any]) -> bool:
    questions, records = Questions(event.home), AgentRecords(event.home)
    seen, checked_at = None, time.monotonic()
    while event.context.is_awaited() and exists(where["pid"]):
        time.sleep(LOOK_EVERY)
        now = stamp(questions.path)
        if now == seen and time.monotonic() - checked_at < CHECK_EVERY:
            continue
        seen, checked_at = now, time.monotonic()
        for agent in records.live():
            is_to_be_woken = agent.pid == where["pid"] and _is_due(questions, agent.id) and _is_idle(agent)
            if is_to_be_woken and _hand_over(event, agent, where):
                return True
    return False


def _hand_over(event: Event, agent: AgentRecord, where: dict[str, Any]) -> bool:
    def write(text: str) -> None:
        event.context.write(text.encode(errors="replace"))

    members = event.members | {"session_id": agent.id}
    session = Event(event.home, CLIENT, members, event.context).session(write, lambda: where)
    if not session.answers():
        return False
    session.mark(WORKING)
    return True


def _is_due(questions: Questions, session: str) -> bool:
    try:
        return bool(questions.worth_waking_for(session))
    except Refusal:
        return False


def _is_idle(agent: AgentRecord) -> bool:
    now = StatusFile(agent).read()
    was_interrupted = now.status == "idle" and now.since > agent.since
    return agent.state == IDLE or was_interrupted
