"""Reaching a running agent from outside: looking at it, answering it, waking it and stopping it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from cells.home import Home, Refusal
from cells.home.agents import AgentRecord
from cells.home.disk import Stamp, stamp
from cells.requests import Decision, Request

if TYPE_CHECKING:
    import threading

    from cells.agent.terminals import Terminal

TRANSCRIPTS_KEPT = 200
TAKES_NO_KEYS = "its tmux pane takes no keys just now: is it suspended, or in copy mode?"


class Sight(NamedTuple):
    """What the client itself shows, where its events would leave us behind: Esc and No often send none."""

    state: str = ""  # WORKING, IDLE, NEEDS_YOU or ENDED; "" when the client does not tell
    closed: tuple[str, ...] = ()  # ids of listed requests that it no longer waits on
    waits_for: str = ""  # with NEEDS_YOU: what for, in case no request is listed
    since: float = 0.0  # and since when
    ended_subagents: tuple[str, ...] = ()  # those on record that have gone without a word
    changed: tuple[Request, ...] = ()  # listed requests as they should now read, under the same ids
    failure: str = ""  # with IDLE: the error in which its turn ended, where no event tells of it


class Progress(NamedTuple):
    """What can be read from a transcript. Whatever cannot be read is left at its default."""

    tool: str = ""  # the call that is running, as one masked line
    tool_since: float = 0.0
    model: str = ""
    tokens: int = 0  # how many are in its context now
    context_size: int = 0
    message: str = ""  # the last that it said


class Reach:
    """A client's `reach` module has a subclass named `ClientReach`. One object serves many calls.

    An open console calls `look` and `progress` a few times a second, so both must be cheap.
    """

    def __init__(self, home: Home):
        self.home = home
        self._read: dict[str, tuple[Stamp, Progress]] = {}

    def attend(self, pid: int, stopping: "threading.Event", look_again: Callable[[str], object]) -> None:
        """Follow a client that tells more than its hooks do. Runs in a thread of the MCP server that `pid` started.

        `look_again` has a session's record checked against `look` at once.
        """

    def look(self, agent: AgentRecord, requests: list[Request]) -> Sight:
        """Never give a state that may be older than `agent.since`: the record is corrected by it."""
        return Sight()

    def progress(self, agent: AgentRecord, subagent: str = "") -> Progress:
        return Progress()

    def decide(self, agent: AgentRecord, request: Request, decision: Decision) -> None:
        """Answer a request that no process of ours holds. Refuse unless the client still shows that very one."""
        raise Refusal(f"{request.id} can be answered only in its own terminal")

    def wake(self, agent: AgentRecord) -> None:
        """Start a turn in an idle session, with `WAKE_PHRASE` as its prompt. Refuse, with the reason, if not now."""
        raise Refusal("its client cannot be woken")

    def stop(self, agent: AgentRecord, requests: list[Request]) -> str:
        """End the running turn. Gives a sentence that says what will happen."""
        raise Refusal("its client gives us no way to stop a turn: press Esc in its terminal")

    def read_once(self, path: str, read: Callable[[str], Progress]) -> Progress:
        """For `progress`: what `read` gives for a transcript, which is read again only when it has changed."""
        now = stamp(path)
        known = self._read.get(path)
        if known is None or known[0] != now:
            if len(self._read) > TRANSCRIPTS_KEPT:
                self._read.clear()
            known = self._read[path] = (now, read(path))
        return known[1]

    def terminal(self, agent: AgentRecord) -> "Terminal | None":
        """The tmux pane that the agent's own process holds, if there is one."""
        from cells.agent.terminals import Terminal

        return Terminal.of(agent)
