"""Loading the pane. A home may hold thousands of sessions, so only a filter makes it read them all."""

from dataclasses import dataclass, replace

from cells.governor import Governor, Limits, State
from cells.home import Refusal, SessionIndex
from console.views.governor.report import Tail, TailReader
from console.views.governor.sessions import Governed, governed_sessions
from console.views.workspace import Workspace

RECENT_SECONDS = 12 * 3600
MOST_RECENT = 20


@dataclass(frozen=True)
class Snapshot:
    limits: Limits
    rows: dict[tuple[str, str], Governed]
    sessions: SessionIndex
    tail: Tail
    damaged: list[Refusal]

    def with_row_for(self, session: str) -> "Snapshot":
        rows = dict(self.rows)
        rows.setdefault((session, ""), Governed(self.sessions[session]))
        return replace(self, rows=rows, tail=Tail(self.tail.lines))


class Loader:
    def __init__(self, governor: Governor, workspace: Workspace):
        self._governor = governor
        self._workspace = workspace
        self._tail_reader = TailReader(governor.report)
        self._tail = Tail()
        self._sessions = SessionIndex()

    def load(self, asked_for: str, *, everything: bool) -> Snapshot:
        limits = self._governor.limits
        self._tail = self._tail_reader.read(self._tail)
        if everything:
            states, damaged = self._governor.survey()
            self._sessions = self._workspace.sessions()
        else:
            states, damaged = self._states_of_interest(asked_for)
            self._sessions = self._sessions_of(states)
        live = self._workspace.nodecode.counters
        rows = governed_sessions(states, self._tail.lines, self._sessions, live, limits)
        return Snapshot(limits, {row.key: row for row in rows}, self._sessions, self._tail, damaged)

    def _states_of_interest(self, asked_for: str) -> tuple[list[State], list[Refusal]]:
        """Those that are stuck, that are lately in the report, or that another pane asked for."""
        since = self._governor.home.clock() - RECENT_SECONDS
        recent = [line.session for line in reversed(self._tail.lines) if line.at > since]
        wanted = list(dict.fromkeys([asked_for, *recent]))[:MOST_RECENT]
        states, damaged = self._governor.stuck(), []
        for session in filter(None, wanted):
            try:
                state = self._governor.state(session)
            except Refusal as refusal:
                damaged.append(refusal)
            else:
                if state.updated:  # else none is stored
                    states.append(state)
        return states, damaged

    def _sessions_of(self, states: list[State]) -> SessionIndex:
        """The report needs only a session's name, so that is read once. A row's session is read afresh."""
        in_report = {line.session for line in self._tail.lines}
        known = {name: record for name, record in self._sessions.items() if name in in_report}
        wanted = {state.session for state in states} | (in_report - set(known))
        return SessionIndex(known | self._workspace.sessions(wanted))
