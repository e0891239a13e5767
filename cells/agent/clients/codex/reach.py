"""Reaching a running Codex, through its daemon. The dialogs are listed and answered by `watcher`."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from cells.agent.clients.codex import host
from cells.agent.clients.codex.transcript import read_progress, turn_ended_at
from cells.agent.clients.reach import Progress, Reach, Sight
from cells.home import Conflict, Refusal
from cells.home.agents import AgentRecord
from cells.home.sessions import ENDED, IDLE, NEEDS_YOU, WORKING
from cells.requests import PLAN, Decision, Request

if TYPE_CHECKING:
    from cells.agent.clients.codex.daemon import Daemon
    from cells.agent.terminals import Terminal

# An event tells of a turn's end within this time. One that is still untold has failed, or its hook has.
TOLD_WITHIN = 1.0


class ClientReach(Reach):
    def attend(self, pid: int, stopping: threading.Event, look_again: Callable[[str], object]) -> None:
        socket = host.socket_of(pid)
        if socket:
            from cells.agent.clients.codex.watcher import watch

            watch(self.home, pid, socket, stopping, look_again)

    def look(self, agent: AgentRecord, requests: list[Request]) -> Sight:
        if host.has_lost_its_terminal(agent):
            return Sight(ENDED)
        if agent.state != WORKING or agent.headless or host.is_watched(agent):
            return Sight()
        ended_at = turn_ended_at(agent.transcript)
        if agent.since < ended_at < self.home.clock() - TOLD_WITHIN:
            return Sight(IDLE)
        progress = self.progress(agent)
        if progress.tool.endswith("request_user_input"):
            return Sight(NEEDS_YOU, waits_for="A question in its terminal", since=progress.tool_since)
        return Sight(closed=tuple(request.id for request in requests if _has_started(agent, request)))

    def progress(self, agent: AgentRecord, subagent: str = "") -> Progress:
        path = agent.facts.get(subagent, "") if subagent else agent.transcript
        return self.read_once(path, read_progress)

    def decide(self, agent: AgentRecord, request: Request, decision: Decision) -> None:
        from cells.agent.clients.codex import keys, messages

        with _daemon_of(agent) as daemon:
            if request.kind == PLAN:
                messages.require_latest(daemon, request)
                keys.close_plan_menu(agent)
            messages.settle(daemon, request, decision)

    def wake(self, agent: AgentRecord) -> None:
        from cells.agent.clients.codex import trust
        from cells.agent.clients.event import WAKE_PHRASE

        if agent.facts.get(host.TERMINAL) == host.CLOSED:
            raise Refusal("its terminal has been closed")
        with _daemon_of(agent) as daemon:
            if not trust.runs_our_hooks(daemon, self.home, agent.folder):
                raise Refusal(trust.UNTRUSTED)  # and only a hook can hand the message over
            daemon.say(agent.id, WAKE_PHRASE)

    def stop(self, agent: AgentRecord, requests: list[Request]) -> str:
        from cells.agent.clients.codex import keys

        if host.SOCKET not in agent.facts:
            keys.stop_turn(agent)
            return "Stopped its turn."
        has_stopped = False
        with _daemon_of(agent) as daemon:
            for thread in (agent.id, *agent.subagents):
                turn = daemon.latest_turn(thread)
                if turn.get("status") == "inProgress":
                    daemon.call("turn/interrupt", threadId=thread, turnId=turn["id"])
                    has_stopped = True
        if not has_stopped:
            raise Conflict("its turn has ended already")
        return "Stopped its turn. As after Esc, a running command goes on in the background."

    def terminal(self, agent: AgentRecord) -> "Terminal | None":
        from cells.agent.clients.codex import keys

        return keys.terminal_of(agent)


@contextmanager
def _daemon_of(agent: AgentRecord) -> Iterator["Daemon"]:
    from cells.agent.clients.codex.daemon import connected

    if host.SOCKET not in agent.facts:
        raise Refusal(host.NO_DAEMON)
    with connected(agent.facts[host.SOCKET]) as daemon:
        if agent.id not in daemon.loaded_threads():
            raise Refusal("Codex has closed that session")
        yield daemon


def _has_started(agent: AgentRecord, request: Request) -> bool:
    """With no daemon, nothing tells of a yes in its own dialog until the command has ended."""
    import psutil

    if request.holder or request.tool != "Bash":
        return False
    with suppress(psutil.Error):
        for child in psutil.Process(agent.pid).children():
            if child.create_time() > request.created - 1 and request.body in " ".join(child.cmdline()):
                return True
    return False
