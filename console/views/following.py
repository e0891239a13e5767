"""Follows the agents. Esc, a kill and an answer in a client's own dialog change no file that we could watch."""

import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from cells.agent import Agent, Agents
from cells.home import Refusal, explained, log_fault, stamp
from cells.requests import console_open
from console.views.workspace import Workspace

LOOK_SECONDS = 0.5
AGENTS_A_SECOND = 40  # a crowd is looked at less often, so that idling costs the same


class AgentFollower:
    def __init__(self, workspace: Workspace, changed: Callable[[Path], object], *, can_answer: bool):
        self._workspace = workspace
        self._changed = changed
        self._can_answer = can_answer
        self._waker = Agents(workspace.home)
        self._seen: list[Agent] = []
        self._sessions_stamp: object = None
        self._last_fault = ""
        self._has_answers = True
        self._is_stopped = False
        self._look_now = threading.Event()

    def run(self) -> None:
        """Until `stop`, in a thread of its own."""
        with ExitStack() as held:
            if self._can_answer:
                with suppress(Refusal):  # a client then shows its own dialog at once
                    held.enter_context(console_open(self._workspace.home))
            while not self._is_stopped:
                self._look_now.clear()
                try:
                    self._look()
                except Exception as error:  # noqa: BLE001
                    self._log_once(explained(error))
                running = sum(bool(agent.record.pid) for agent in self._seen)
                self._look_now.wait(max(LOOK_SECONDS, running / AGENTS_A_SECOND))

    def stop(self) -> None:
        self._is_stopped = True
        self._look_now.set()

    def ledger_changed(self) -> None:
        """An answer may have come for an agent that is idle."""
        self._has_answers = True
        self._look_now.set()

    def _look(self) -> None:
        with self._workspace.agents() as agents:
            live = agents.live()
        has_changed = live != self._seen
        self._seen = live
        if has_changed:
            self._changed(self._workspace.home.private("agents"))
        self._look_at_sessions()
        if live and (has_changed or self._has_answers):
            self._has_answers = False
            self._waker.wake_waiting()

    def _look_at_sessions(self) -> None:
        """A record is written by replacing its file, so the folder's own stamp tells of every change."""
        current = stamp(self._workspace.sessions_path)
        if current != self._sessions_stamp:
            self._sessions_stamp = current
            self._changed(self._workspace.sessions_path)

    def _log_once(self, fault: str) -> None:
        if fault != self._last_fault:
            self._last_fault = fault
            log_fault(self._workspace.home, "console", f"cannot follow the agents: {fault}")
