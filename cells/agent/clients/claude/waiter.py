"""Waking an idle Claude Code with an answer: a hook that it runs in the background.

One waiter lives for a session, through its turns, because a turn that is interrupted ends with no event at
which another could start. It ends when it has woken the session, and with the session or its process.
"""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from cells.agent.clients.claude import CLIENT, host
from cells.agent.clients.claude.status import StatusFile
from cells.agent.clients.event import Event
from cells.agent.context import Context
from cells.agent.session import Session
from cells.home import Busy, Home, Refusal
from cells.home.disk import stamp
from cells.home.folders import make_private_folder
from cells.home.locks import PRIVATE, locked
from cells.home.processes import exists
from cells.home.sessions import ENDED, IDLE, WORKING
from cells.questions import Questions

LOOK_EVERY = 0.1
CHECK_EVERY = 0.5
# After /clear, the old session's waiter needs this long to see that it has ended.
HANDOVER_SECONDS = 1.5


def handle(home: Home, members: dict[str, Any], context: Context) -> bool:
    """True when an answer has been written, with which the session is to be woken."""
    if host.is_another_program(members, context):
        return False
    event = Event(home, CLIENT, members, context)
    where = host.whereabouts(event)
    if where["headless"] or not where["pid"]:
        return False
    session = event.session(lambda text: context.write(text.encode(errors="replace")), lambda: where)
    with ExitStack() as stack:
        try:
            stack.enter_context(_only_waiter(home, where["pid"]))
        except Busy:
            return False
        return _wait(session, context, where["pid"])


@contextmanager
def _only_waiter(home: Home, pid: int) -> Iterator[None]:
    """The mark lets the hook's shell see that a waiter is there, without starting Python."""
    mark = make_private_folder(home, "sockets") / f"waiter-{pid}"
    with locked(home, f"{PRIVATE}waiter-{pid}", HANDOVER_SECONDS):
        mark.touch(0o600)
        try:
            yield
        finally:
            mark.unlink(missing_ok=True)


def _wait(session: Session, context: Context, pid: int) -> bool:
    questions = Questions(session.home)
    seen, checked_at = None, time.monotonic()
    while context.is_awaited() and exists(pid):
        time.sleep(LOOK_EVERY)
        now = stamp(questions.path)
        if now == seen and time.monotonic() - checked_at < CHECK_EVERY:
            continue
        seen, checked_at = now, time.monotonic()
        agent = session.activity.current()
        if agent.state == ENDED or agent.pid not in (0, pid):
            return False
        if _is_due(questions, session.id) and _is_idle(session) and session.answers():
            session.mark(WORKING)
            return True
    return False


def _is_due(questions: Questions, session: str) -> bool:
    try:
        return bool(questions.due(session))
    except Refusal:
        return False


def _is_idle(session: Session) -> bool:
    agent = session.activity.current()
    now = StatusFile(agent).read()
    was_interrupted = now.status == "idle" and now.since > agent.since
    return agent.state == IDLE or was_interrupted
