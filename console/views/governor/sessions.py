"""A session as the governor's pane and `governor status` show it, from whichever source knows it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from cells.governor import Governor, Limits, ReportLine, State, is_stuck, packet_of
from cells.home import ENDED, Home, SessionIndex, SessionRecord, duration
from cells.nodecode import Gateway, LiveCounters
from console.views.lines import Line, Span


@dataclass(frozen=True)
class Governed:
    """We have its `state`, or a running Nodecode has its `live` counters, or there is only its last `line`."""

    session: SessionRecord
    agent: str = ""
    state: State | None = None
    live: LiveCounters | None = None
    line: ReportLine | None = None
    counters: dict[str, int | None] = field(default_factory=dict)  # None: its client cannot feed that one
    stuck: bool = False
    reason: str = ""
    goal: str = ""
    active_at: float = 0

    @property
    def key(self) -> tuple[str, str]:
        return self.session.id, self.agent

    @property
    def label(self) -> str:
        if self.agent:
            return f"{self.session.name} ↳ subagent {self.agent[:6]}"
        return self.session.label

    @property
    def is_nodecodes(self) -> bool:
        if self.state:
            return False
        return bool(self.live or (self.line and "signal" not in self.line.members))

    @property
    def has_tripped(self) -> bool:
        """Whether it is stuck, or has been and is still open. Nodecode's sessions show nowhere else."""
        if self.state:
            return self.stuck or (self.state.escalations > 0 and self.session.state != ENDED)
        return self.is_nodecodes

    def standing(self, now: float) -> str:
        if self.stuck:
            return "STUCK"
        if self.state or self.live or not self.line:
            return self.session.activity(now) or "ok"
        if not self.line.at:
            return self.line.event
        return f"{self.line.event} {duration(now - self.line.at)} ago"

    def cause(self) -> str:
        """Why it is stuck. A failure that keeps coming back is named."""
        failure = self.state and self.state.tripping_failure()
        if failure:
            return f"×{failure.times} {failure.name}"
        return self.reason

    def rising(self, limits: Limits) -> str:
        """The counters that have moved, each against its threshold."""
        gauges = []
        for signal, count in self.counters.items():
            # Any call is the first of a repeat, and any failure the first of its kind.
            at_rest = int(signal in ("repeat", "failure"))
            if count and count > at_rest and limits.thresholds[signal]:
                gauges.append(_gauge(signal, count, limits))
        return "  ".join(gauges)

    def gauges(self, limits: Limits) -> str:
        """Each counter against its threshold."""
        if self.live:
            rounds = _gauge("rounds", self.live.rounds, limits)
            return f"{self.live.calls} calls, {self.live.failed} failed  {rounds}"
        return "  ".join(_gauge(signal, count, limits) for signal, count in self.counters.items())

    def packet(self, limits: Limits) -> str:
        if self.state:
            return packet_of(self.state, limits.settings.max_packet_actions)
        facts = [self.reason]
        if self.line and not self.reason:
            facts = [self.line.detail]
        if self.goal:
            facts.append(f"Goal: {self.goal}")
        if self.is_nodecodes:
            facts.append("Its attempts are not on disk: Nodecode keeps them in its memory.")
        else:
            facts.append("No attempts are kept for this session.")
        return "\n".join(filter(None, facts))

    def set_goal(self, home: Home, goal: str) -> None:
        if self.is_nodecodes:
            import asyncio

            asyncio.run(Gateway(home).set_goal(self.session.id, goal))
        else:
            Governor(home).set_goal(self.session.id, goal, self.agent)


def governed_sessions(
    states: Iterable[State],
    lines: Iterable[ReportLine],
    sessions: SessionIndex,
    live: Iterable[LiveCounters],
    limits: Limits,
) -> list[Governed]:
    """Stuck ones first, then by last activity."""
    rows = {}
    last_lines = {line.session: line for line in lines if line.session and not line.members.get("agent")}
    for session, line in last_lines.items():
        rows[session, ""] = Governed(sessions[session], line=line, active_at=line.at)
    for counted in live:
        known = rows.get((counted.session, "")) or Governed(sessions[counted.session])
        rows[counted.session, ""] = _with_live_counters(known, counted, limits)
    for state in states:
        rows[state.session, state.agent] = _from_state(state, sessions[state.session], limits)
    return sorted(rows.values(), key=lambda row: (not row.stuck, -row.active_at, row.key))


def session_row(row: Governed, limits: Limits, now: float, width: int) -> Line:
    idle_for = ""
    if row.active_at and row.counters:
        idle_for = duration(now - row.active_at)
    if row.stuck:
        spans = [
            Span("● ", "bad"),
            Span(row.label, "strong", width * 2 // 5),
            Span(f" {row.standing(now):9}", "bad"),
            Span(f" {row.cause()}", "plain", flex=1),
        ]
    else:
        spans = [
            Span("○ ", "dim"),
            Span(row.label, "plain", width * 2 // 5),
            Span(f" {row.standing(now):9}", "dim"),
            Span(f" {row.rising(limits)}", "dim", flex=1),
        ]
    return [*spans, Span(idle_for, "dim", 4, right=True)]


def _with_live_counters(row: Governed, live: LiveCounters, limits: Limits) -> Governed:
    counters = {**dict.fromkeys(limits.thresholds), "rounds": live.rounds}
    row = replace(row, live=live, counters=counters, goal=live.goal)
    if live.tripped:
        return replace(row, stuck=True, reason=live.reason)
    return row


def _from_state(state: State, session: SessionRecord, limits: Limits) -> Governed:
    counters: dict[str, int | None] = dict(state.counters(limits.cycle_length))
    counters.update((signal, None) for signal in state.unfed if signal in limits.thresholds)
    active_at = state.updated
    if not state.agent:
        active_at = max(active_at, session.last_seen)
    return Governed(
        session,
        state.agent,
        state,
        counters=counters,
        stuck=is_stuck(state, session),
        reason=state.reason,
        goal=state.goal,
        active_at=active_at,
    )


def _gauge(signal: str, count: int | None, limits: Limits) -> str:
    if count is None:
        return f"{signal} n/a"
    if not limits.thresholds[signal]:
        return f"{signal} off"
    return f"{signal} {count}/{limits.thresholds[signal]}"
