"""What the phone is told of: the waits, and the agents that are stuck."""

from collections.abc import Callable
from typing import NamedTuple

from cells.agent import Wait, Waits
from cells.governor import Governor
from cells.home import FINISHED, Disabled, Home, NoticeSettings, Refusal, Sessions, digest, load_settings

STUCK = "stuck"


class Matter(NamedTuple):
    key: str  # its source, then what names it together with all that it asks
    wait: Wait  # for a trip, one of the kind STUCK


class Survey(NamedTuple):
    matters: dict[str, Matter]  # by key, most urgent first
    unread: dict[str, str] = {}  # for each source that could not be read, why

    def is_unknown(self, key: str) -> bool:
        return key.partition(" ")[0] in self.unread

    def is_settled(self, key: str) -> bool:
        return key not in self.matters and not self.is_unknown(key)


class Matters:
    """Keep this object: it reads again only what has changed."""

    def __init__(self, home: Home):
        self._home = home
        self.waits = Waits(home)
        self._governor = Governor(home)
        self._sessions = Sessions(home)
        self._tripped_at: dict[str, float] = {}

    def survey(self) -> Survey:
        """A damaged file stops only its own source, and is not taken to mean that all was answered."""
        sources: dict[str, Callable[[], dict[str, Wait]]] = {
            "agent": self._of_agents,
            "trip": self._trips,
            "deferred": self._deferred,
        }
        survey = Survey({}, {})
        for source, read in sources.items():
            try:
                found = read()
            except Disabled:
                continue
            except Refusal as refusal:
                survey.unread[source] = str(refusal)
                continue
            for name, wait in found.items():
                key = f"{source} {name}"
                survey.matters[key] = Matter(key, wait)
        return survey

    def _of_agents(self) -> dict[str, Wait]:
        """A finished turn is sent only if it rings at the desk too."""
        with_finished = load_settings(self._home, NoticeSettings).announce_finished
        found = {}
        for wait in self.waits.of_agents():
            if wait.request:
                found[wait.request.fingerprint] = wait
            elif wait.kind != FINISHED or with_finished:
                found[wait.id] = wait
        return found

    def _deferred(self) -> dict[str, Wait]:
        """Any agent can write the ledger, so a question with other options is another question."""
        return {
            digest(repr((wait.item.identity, wait.options))): wait
            for wait in self.waits.deferred()
            if wait.item
        }

    def _trips(self) -> dict[str, Wait]:
        if not self._governor.limits.settings.notify:
            return {}
        states = self._governor.stuck()
        sessions = self._sessions.of(state.session for state in states)
        found = {}
        for state in states:
            name = digest(repr((state.session, state.agent, state.escalations)))
            # `updated` moves on with each call of the loop, so the first that we saw stands for the trip's time.
            since = self._tripped_at.get(name, state.updated)
            session = sessions[state.session]
            who = (session.id, session.client, session.project, session.branch)
            found[name] = Wait(name, STUCK, *who, state.reason, (), since)
        self._tripped_at = {name: wait.created for name, wait in found.items()}
        return found
