"""The governor on disk: a small state file a session, and the report."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cells.governor.events import Event
from cells.governor.packet import PACKET_BYTES, packet
from cells.governor.settings import GovernorSettings, Limits
from cells.governor.state import State, read_state
from cells.governor.step import GOAL_CHARS, TRIPPED, Verdict, started_again, step
from cells.home import BadInput, Home, Refusal
from cells.home.documents import Document, Folder, Members, file_name
from cells.home.locks import locked
from cells.home.masking import excerpt
from cells.home.sessions import ENDED, SessionRecord, Sessions
from cells.home.settings import active_settings

if TYPE_CHECKING:
    from cells.governor.report import Report, ReportLine

LOCK = "governor"
KEPT_FOR = 7 * 86400


class Governor:
    def __init__(self, home: Home):
        self.home = home
        self.report_path = home.root / "escalation-governor" / "reports.jsonl"
        self.states_path = home.own("governor")
        self._folder = Folder(self.states_path, ".json", self._load)

    @property
    def limits(self) -> Limits:
        return Limits.of(self.home)

    @property
    def report(self) -> "Report":
        from cells.governor.report import Report

        return Report(self.report_path)

    def observe(
        self,
        session: str,
        event: Event,
        *,
        agent: str = "",
        unfed: Iterable[str] = (),
        can_speak: bool = True,
    ) -> Verdict:
        """Count one event. `agent` names a subagent; `unfed`, the signals that the client cannot feed.

        Without `can_speak`, a packet that is due stays due.
        """
        limits, now = self.limits, self.home.clock()
        before = State()

        def decide(state: State) -> Verdict:
            nonlocal before
            before = state
            verdict = step(replace(state, unfed=tuple(unfed)), event, limits)
            told = verdict.state.told and (can_speak or state.told)
            return verdict._replace(state=replace(verdict.state, told=told))

        # One lock over both, so that the lines stand in the order in which things happened.
        with locked(self.home, LOCK):
            verdict = self._change(session, agent, decide)
            if not verdict.change:
                return verdict
            from cells.governor.report import write_line

            trip = verdict.state if verdict.change == TRIPPED else before
            line = write_line(self.report_path, verdict.change, verdict.state, trip, now)
        self.announce(line, Sessions(self.home).of([session])[session])
        return verdict

    def packet(self, state: State, cap: int = PACKET_BYTES) -> str:
        return packet(state, self.limits.settings.max_packet_actions, cap)

    def state(self, session: str, agent: str = "") -> State:
        return replace(self._load(self._document(session, agent).path), session=session, agent=agent)

    def states(self) -> list[State]:
        """Every session and subagent that is tracked, latest first."""
        return self.survey()[0]

    def stuck(self) -> list[State]:
        """Those that are tripped and have not ended."""
        active_settings(self.home, GovernorSettings)
        found = Folder(self.states_path, ".json", self._load_if_tripped).read().values()
        tripped = [state for state in found if isinstance(state, State)]
        sessions = Sessions(self.home).of(state.session for state in tripped)
        return [state for state in tripped if is_stuck(state, sessions[state.session])]

    def survey(self) -> tuple[list[State], list[Refusal]]:
        """The states, and why any of their files could not be read."""
        found = self._folder.read().values()
        states = sorted(
            (state for state in found if isinstance(state, State)), key=lambda state: -state.updated
        )
        return states, [refusal for refusal in found if isinstance(refusal, Refusal)]

    def set_goal(self, session: str, goal: str, agent: str = "") -> State:
        """What the session is for, as its packet states it."""
        if not (words := excerpt(goal, GOAL_CHARS)):
            raise BadInput("the goal is empty")
        return self._change(session, agent, lambda state: Verdict(replace(state, goal=words))).state

    def reset(self, session: str | None = None) -> int:
        """Start one session's counts again, or forget every session. Gives how many states that touched."""
        if not self.states_path.is_dir():
            return 0
        with locked(self.home, LOCK):
            if session is None:
                count = len(self._folder.read())
                self._folder.prune(float("inf"))
                return count
            states = [state for state in self.states() if state.session == session]
            for state in states:
                self._change(session, state.agent, lambda state: Verdict(started_again(state)))
            return len(states)

    def forget(self, session: str, agent: str) -> None:
        """A subagent has finished, so it is no longer stuck."""
        if (document := self._document(session, agent)).path.exists():
            document.remove()

    def announce(self, line: "ReportLine", session: SessionRecord) -> str:
        """Run `notify_command` for a trip, unless a process already has. Gives the notice, if one is due."""
        if line.event != TRIPPED or not self.limits.settings.notify:
            return ""
        message = f"Stuck in {session.name}: {line.members.get('reason') or line.detail}"
        from cells.home.notices import announce

        announce(self.home, f"trip {line.identity}", message)
        return message

    def _change(self, session: str, agent: str, decide: Callable[[State], Verdict]) -> Verdict:
        document, now = self._document(session, agent), int(self.home.clock())

        def apply(members: Members) -> Verdict:
            if "session" not in members:
                self._folder.prune(now - KEPT_FOR)
            state = read_state({**members, "session": session, "agent": agent}, document.path)
            verdict = decide(state)
            members.update(vars(verdict.state), updated=now)
            return verdict

        return document.edit(apply)

    def _document(self, session: str, agent: str) -> Document:
        name = file_name(f"{session}/{agent}" if agent else session)
        return Document(self.home, self.states_path / f"{name}.json", LOCK)

    def _load_if_tripped(self, path: Path) -> State | None:
        members = Document(self.home, path, LOCK).load()
        return read_state(members, path) if members.get("signal") else None

    def _load(self, path: Path) -> State:
        return read_state(Document(self.home, path, LOCK).load(), path)


def is_stuck(state: State, session: SessionRecord) -> bool:
    return state.tripped and session.state != ENDED
