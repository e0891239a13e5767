"""A session as the governor's pane and `governor status` show it, from whichever source knows it."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from cells.governor import Governor, Limits, State
from cells.governor.report import ReportLine
from cells.governor.step import TRIPPED
from cells.governor.verbs import is_stuck
from cells.home import NEEDS_YOU, Home, SessionIndex, SessionRecord, duration
from cells.nodecode import Gateway, LiveCounters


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
        return f"{self.session.name} ↳ subagent {self.agent[:6]}" if self.agent else self.session.label

    @property
    def is_nodecodes(self) -> bool:
        return not self.state and bool(self.live or (self.line and "signal" not in self.line.members))

    def standing(self, now: float) -> str:
        if self.stuck:
            return "STUCK"
        if self.line and not (self.state or self.live):
            return (
                f"{self.line.event} {duration(now - self.line.at)} ago" if self.line.at else self.line.event
            )
        return self.session.activity(now) or "ok"

    def gauges(self, limits: Limits) -> str:
        """Each counter against its threshold."""
        if self.live:
            rounds = f"rounds {self.live.rounds}/{limits.thresholds['rounds']}"
            return f"{self.live.calls} calls, {self.live.failed} failed  {rounds}"
        return "  ".join(
            f"{name} {'n/a' if count is None else f'{count}/{limit}' if limit else 'off'}"
            for name, count in self.counters.items()
            for limit in [limits.thresholds[name]]
        )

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
    """Stuck ones first, then those that need you, then by last activity."""
    last = {line.session: line for line in lines if line.session and not line.members.get("agent")}
    rows = {(name, ""): Governed(sessions[name], line=line, active_at=line.at) for name, line in last.items()}
    for counted in live:
        rows[counted.session, ""] = replace(
            rows.get((counted.session, "")) or Governed(sessions[counted.session]),
            live=counted,
            counters={**dict.fromkeys(limits.thresholds), "rounds": counted.rounds},
            stuck=counted.tripped,
            reason=counted.reason if counted.tripped else "",
            goal=counted.goal,
        )
    for state in states:
        session = sessions[state.session]
        rows[state.session, state.agent] = Governed(
            session,
            state.agent,
            state,
            counters={
                n: None if n in state.unfed else c for n, c in state.counters(limits.cycle_length).items()
            },
            stuck=is_stuck(state, session),
            reason=state.reason,
            goal=state.goal,
            active_at=max(state.updated, 0 if state.agent else session.last_seen),
        )
    return sorted(
        rows.values(),
        key=lambda row: (not row.stuck, row.session.state != NEEDS_YOU, -row.active_at, row.key),
    )


def sparkline(lines: Iterable[ReportLine], now: float, hours: int = 12) -> str:
    """Trips an hour, the present one last; empty when there were none."""
    counts = [0] * hours
    for line in lines:
        if line.event == TRIPPED and (age := max(int(now - line.at) // 3600, 0)) < hours:
            counts[-1 - age] += 1
    most = max(counts)
    return "".join("▁▂▃▄▅▆▇█"[-(-count * 7 // max(most, 3))] for count in counts) if most else ""


def clock_time(at: float, pattern: str) -> str:
    return time.strftime(pattern, time.localtime(at)) if at > 0 else "?"
