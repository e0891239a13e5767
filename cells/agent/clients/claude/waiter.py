"""Waking an idle Claude Code with an answer: a hook that it runs in the background at each stop."""

import gc
import os
import select
import sys

from cells.agent.clients.call import Call
from cells.agent.clients.claude.events import RESUME
from cells.home.disk import stamp
from cells.home.sessions import ENDED, IDLE, WORKING, Sessions
from cells.questions import Questions

WAKE = 2
POLL_MS = 500


def wait_to_wake(call: Call) -> int:
    """Waits for an answer, the next prompt or stop, or Claude Code's end, whichever comes first."""
    if os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk"):
        return 0  # headless: nobody is left to wake
    session = call.session("claude", RESUME, emit=_write)
    sessions, ledger = Sessions(call.home), Questions(call.home).path
    me, parent, seen = str(os.getpid()), os.getppid(), None
    sessions.record(session.id, waiter=me)
    gc.enable()
    hangup = select.poll()
    hangup.register(sys.stderr, select.POLLHUP)
    while not hangup.poll(POLL_MS) and os.getppid() == parent:
        record = sessions.get(session.id)
        if record.waiter != me or record.state == ENDED:
            break
        if record.state == IDLE and (now := stamp(ledger)) != seen:
            seen = now
            if session.answers():
                session.mark(WORKING)
                return WAKE
    return 0


def _write(text: str) -> None:
    sys.stderr.buffer.write(text.encode(errors="replace"))
    sys.stderr.buffer.flush()
