"""The governor on disk: each session's state, and the report."""

import copy
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from cells.governor.events import Event, Prompt
from cells.governor.once import arrival_of, overall, step_once
from cells.governor.packet import PACKET_BYTES, packet
from cells.governor.settings import GovernorSettings, Limits
from cells.governor.state import State, read_state
from cells.governor.step import GOAL_CHARS, TRIPPED, Verdict, start_again
from cells.governor.store import StateStore
from cells.home.documents import Members
from cells.home.errors import BadInput, Refusal
from cells.home.location import Home
from cells.home.masking import excerpt
from cells.home.sessions import ENDED, SessionRecord, Sessions, is_time_to_prune
from cells.home.settings import active_settings

if TYPE_CHECKING:
    from cells.governor.report import Report
    from cells.governor.report_lines import ReportLine

KEPT_FOR = 7 * 86400

# What cleared a trip, as the report says it.
BY_PROMPT, BY_RESET, BY_END = "a new prompt", "a reset", "the session's end"
BY_SUBAGENTS_END, BY_SILENCE = "the subagent's end", "a week of silence"


class Transition(NamedTuple):
    before: State
    verdict: Verdict


class Governor:
    def __init__(self, home: Home):
        self.home = home
        self.report_path = home.root / "escalation-governor" / "reports.jsonl"
        self._store = StateStore(home)
        self.states_path = self._store.path
        self.tripped_path = self._store.marks_path  # a folder that changes when a trip begins or ends

    @property
    def limits(self) -> Limits:
        return Limits.of(self.home)

    @property
    def report(self) -> "Report":
        from cells.governor.report import Report

        return Report(self.report_path, self.home)

    def observe(
        self,
        session: str,
        event: Event,
        *,
        key: str = "",
        agent: str = "",
        unfed: Iterable[str] = (),
        can_speak: bool = True,
    ) -> Verdict:
        """Count one event. `agent` names a subagent; `unfed`, the signals that the client cannot feed.

        An event whose `key` was seen lately is not counted again, but has the packet if it had it then.
        Without `can_speak`, a packet that is due stays due.
        """
        return self.observe_all(session, [(key, event)], agent=agent, unfed=unfed, can_speak=can_speak)

    def observe_all(
        self,
        session: str,
        events: Iterable[tuple[str, Event]],
        *,
        agent: str = "",
        unfed: Iterable[str] = (),
        can_speak: bool = True,
    ) -> Verdict:
        """Count several events, each with its key, in one write. The verdict is for them all."""
        limits = self.limits
        arrivals = [arrival_of(key, event) for key, event in events]

        def count(state: State) -> list[Transition]:
            state.unfed = tuple(unfed)
            transitions = []
            for arrival in arrivals:
                verdict = step_once(state, arrival, limits, can_speak)
                transitions.append(Transition(state, verdict))
                state = verdict.state
            return transitions

        if not arrivals:
            return Verdict(self.state(session, agent))
        verdicts = self._change(session, agent, count, cleared_by=BY_PROMPT)
        if not agent and any(isinstance(arrival.event, Prompt) for arrival in arrivals):
            # A subagent that the user interrupted sends no word of its end.
            self._clear_trips(session, BY_PROMPT)
        return overall(verdicts)

    def packet(self, state: State, cap: int = PACKET_BYTES) -> str:
        return packet(state, self.limits.settings.max_packet_actions, cap)

    def state(self, session: str, agent: str = "") -> State:
        return self._store.get(session, agent)

    def states(self) -> list[State]:
        """Every session and subagent that is tracked, latest first."""
        return self.survey()[0]

    def stuck(self) -> list[State]:
        """Those that are tripped and have not ended."""
        active_settings(self.home, GovernorSettings)
        tripped = self._store.tripped()
        sessions = Sessions(self.home).of(state.session for state in tripped)
        return [state for state in tripped if is_stuck(state, sessions[state.session])]

    def survey(self) -> tuple[list[State], list[Refusal]]:
        """The states, latest first, and why any of their files could not be read."""
        found = self._store.all()
        states = [state for state in found if isinstance(state, State)]
        states.sort(key=lambda state: -state.updated)
        return states, [refusal for refusal in found if isinstance(refusal, Refusal)]

    def set_goal(self, session: str, goal: str, agent: str = "") -> State:
        """What the session is for, as its packet states it."""
        words = excerpt(goal, GOAL_CHARS)
        if not words:
            raise BadInput("the goal is empty")

        def set_words(state: State) -> list[Transition]:
            state.goal = words
            return [Transition(state, Verdict(state))]

        return self._change(session, agent, set_words)[0].state

    def reset(self, session: str | None = None) -> int:
        """Start one session's counts again, or forget every session. Gives how many states that touched."""
        if session is None:
            return self._forget_all()
        states = [state for state in self.states() if state.session == session]
        for state in states:
            self._start_again(state, BY_RESET)
        return len(states)

    def end(self, session: str) -> None:
        """The session has ended, and with it any trip. Its goal and dead ends stay, in case it is resumed."""
        self._clear_trips(session, BY_END)

    def forget(self, session: str, agent: str) -> None:
        """A subagent has finished, so it is no longer stuck."""
        if self._store.document(session, agent).path.exists():
            self._remove(self.state(session, agent), BY_SUBAGENTS_END)

    def announce(self, line: "ReportLine", session: SessionRecord) -> str:
        """Run `notify_command` for a trip, unless a process already has. Gives the notice, if one is due."""
        if line.event != TRIPPED or not self.limits.settings.notify:
            return ""
        from cells.home.notices import announce

        message = f"Stuck in {session.name}: {line.members.get('reason') or line.detail}"
        announce(self.home, f"trip {line.identity}", message)
        return message

    def _clear_trips(self, session: str, cause: str) -> None:
        for state in self._store.tripped():
            if state.session == session:
                self._start_again(state, cause)

    def _start_again(self, state: State, cause: str) -> None:
        def zero(fresh: State) -> list[Transition]:
            return [Transition(fresh, start_again(copy.copy(fresh)))]

        self._change(state.session, state.agent, zero, cleared_by=cause)

    def _remove(self, state: State, cause: str) -> None:
        if state.tripped:
            self._start_again(state, cause)
        self._store.document(state.session, state.agent).remove()

    def _forget_all(self) -> int:
        states, damaged = self.survey()
        for state in states:
            self._remove(state, BY_RESET)
        if damaged:
            self.home.require_writable()
            self._store.remove_unreadable()
        return len(states) + len(damaged)

    def _change(
        self, session: str, agent: str, decide: Callable[[State], list[Transition]], cleared_by: str = ""
    ) -> list[Verdict]:
        """Store the last transition's state, and report each trip that began or ended on the way.

        One lock covers both, so a session's lines stand in the order in which things happened.
        """
        document, now = self._store.document(session, agent), self.home.clock()
        is_new = not document.path.exists()

        def apply(members: Members) -> list[Transition]:
            state = read_state({**members, "session": session, "agent": agent}, document.path)
            transitions = decide(state)
            after = transitions[-1].verdict.state
            if after.tripped:
                self._store.mark(after)
            members.update(vars(after), updated=int(now))
            return transitions

        with self._store.locked(session):
            transitions = document.edit(apply)
            lines = [self._write_line(each, cleared_by) for each in transitions if each.verdict.change]
            if lines and not transitions[-1].verdict.state.tripped:
                self._store.unmark(transitions[-1].verdict.state)
        for line in lines:
            self.announce(line, Sessions(self.home).known(session))
        if is_new:
            self._tidy(now - KEPT_FOR)
        return [transition.verdict for transition in transitions]

    def _write_line(self, transition: Transition, cleared_by: str) -> "ReportLine":
        return self.report.add(*transition, cleared_by)

    def _tidy(self, before: float) -> None:
        self._store.mark_all()
        if not is_time_to_prune(self.home, self.states_path):
            return
        for state in self._store.tripped():
            if self._store.is_older(state, before):
                self._remove(state, BY_SILENCE)
        self._store.prune(before)


def is_stuck(state: State, session: SessionRecord) -> bool:
    return state.tripped and session.state != ENDED
