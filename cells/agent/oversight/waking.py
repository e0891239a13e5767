"""Waking an idle agent that the operator's answer or note waits for, once for each."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from cells.agent.clients import client_can
from cells.agent.clients.client import WAKES
from cells.agent.oversight.lookout import Lookout
from cells.home import Home, Refusal
from cells.home.agents import AgentRecord
from cells.home.documents import Members
from cells.home.sessions import IDLE

if TYPE_CHECKING:
    from cells.questions import Questions

WAKE_AGAIN_AFTER = 2.0


class Waker:
    def __init__(self, home: Home, lookout: Lookout):
        self.home = home
        self._lookout = lookout
        self._records = lookout.records

    @cached_property
    def questions(self) -> "Questions":
        from cells.questions import Questions

        return Questions(self.home)

    def wake_waiting(self, sessions: Iterable[str] | None) -> None:
        if sessions is None:
            sessions = [record.id for record in self._records.live()]
        awaited = [session for session in sessions if self.questions.worth_waking_for(session)]
        for seen in self._lookout.look(awaited):
            if seen.record.state == IDLE and not seen.requests:
                self.wake(seen.record)

    def wake(self, record: AgentRecord, *, at_once: bool = False) -> str:
        """Wake it, unless some process has for the same answer. Gives the reason if it cannot be woken."""
        if record.headless or not client_can(record.client, WAKES):
            return "it cannot be woken"
        due = self.questions.worth_waking_for(record.id)
        if not due:
            return ""
        latest, now = f"{due[-1].fingerprint} {due[-1].answered_at}", self.home.clock()

        def claim(members: Members) -> bool:
            is_too_soon = abs(now - members.get("woken", 0)) < WAKE_AGAIN_AFTER and not at_once
            if members.get("woken_for") == latest or is_too_soon:
                return False
            members.update(woken=now, woken_for=latest)
            return True

        if not self._records.edit(record.id, claim):
            return ""
        try:
            self._lookout.reach(record).wake(record)
        except Refusal as refusal:
            self._records.record(record.id, woken_for="")
            return str(refusal)
        return ""
