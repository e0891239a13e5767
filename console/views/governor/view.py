"""Sessions, stuck ones first, above the report."""

from collections import deque
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cells.governor import Governor, Limits, State
from cells.governor.report import ReportLine, read_lines
from cells.home import MEGABYTE, NEEDS_YOU, Follower, Refusal, SessionIndex, duration, stamp
from cells.nodecode import Gateway
from console.views.actions import action
from console.views.face import Draft, Editing, Face, Field
from console.views.governor.sessions import Governed, governed_sessions, sparkline
from console.views.lines import Line, Span
from console.views.session_actions import go_to_terminal, lacks_terminal, write_note
from console.views.view import View
from console.views.work import Cancellable
from console.views.workspace import Workspace

TAIL_LINES = 500
# Of a burst, only the latest trips are worth a bell; and one from long ago is history, however it arrived.
MOST_ALERTS = 5
NEWS_SECONDS = 3600


@dataclass(frozen=True)
class Snapshot:
    limits: Limits
    rows: dict[tuple[str, str], Governed]
    sessions: SessionIndex
    tail: tuple[ReportLine, ...]
    fresh: tuple[ReportLine, ...]
    restarted: bool
    states: list[State]
    damaged: list[Refusal]


class GovernorView(View[Snapshot, tuple[str, str]]):
    NAME = "governor"
    TITLE = "Governor"
    ABOUT = (
        "Sessions, stuck ones first, above the report. j and k choose a session; the page keys, g, G and the "
        "wheel scroll the report, and the filter searches all of it. The title shows trips an hour."
    )
    PARTS = ("rows", "summary")
    FIT_ROWS = True

    def __init__(self, workspace: Workspace, face: Face):
        super().__init__(workspace, face)
        self.governor = Governor(self.home)
        self._follower: Follower | None = None
        self._alerted: deque[str] = deque(maxlen=TAIL_LINES)

    def sources(self) -> Collection[Path]:
        return self.governor.report_path, self.governor.states_path, self.workspace.sessions_path

    def load(self) -> Snapshot:
        limits, known = self.governor.limits, self.snapshot
        if known and not self.problem and self.changed == {self.governor.report_path}:
            sessions, states, damaged = known.sessions, known.states, known.damaged
        else:
            sessions, (states, damaged) = self.workspace.sessions(), self.governor.survey()
        tail, fresh, restarted = self._read_report(self.snapshot.tail if self.snapshot else ())
        rows = governed_sessions(states, tail, sessions, self.workspace.nodecode.counters, limits)
        return Snapshot(
            limits, {row.key: row for row in rows}, sessions, tail, fresh, restarted, states, damaged
        )

    def show(self, snapshot: Snapshot, previous: Snapshot | None) -> None:
        self.rows.show([key for key, row in snapshot.rows.items() if self._passes(row)])
        if previous is snapshot:
            return
        for line in snapshot.fresh[-MOST_ALERTS:]:
            if line.identity not in self._alerted and self.home.clock() - line.at < NEWS_SECONDS:
                self.face.announce(partial(self.governor.announce, line, snapshot.sessions[line.session]))
        self._alerted.extend(line.identity for line in (snapshot.fresh if previous else snapshot.tail))

    def row(self, key: tuple[str, str], width: int) -> Line:
        row, now = self.loaded.rows[key], self.home.clock()
        standing, limits = row.standing(now), self.loaded.limits.thresholds
        rising = [
            f"{n} {count}/{limits[n]}"
            for n, count in row.counters.items()
            if count and limits[n] and (n != "repeat" or count > 1)
        ]
        return [
            Span("● " if row.stuck else "○ ", "bad" if row.stuck else "dim"),
            Span(row.label, "strong" if row.stuck else "plain", width * 2 // 5),
            Span(f" {standing:9}", "bad" if row.stuck else "warn" if standing == NEEDS_YOU else "dim"),
            Span(
                f" {row.reason if row.stuck else '  '.join(rising)}", "plain" if row.stuck else "dim", flex=1
            ),
            Span(
                duration(now - row.active_at) if row.active_at and row.counters else "", "dim", 4, right=True
            ),
        ]

    def summary(self) -> Line:
        if self.loaded.damaged:
            return [Span(f" ✗ {self.shorten(str(self.loaded.damaged[0]))}", "bad", flex=1)]
        if self.selected is None:
            return [Span("")]
        return [Span(f" {self.selected.gauges(self.loaded.limits)}", "dim", flex=1)]

    def badge(self) -> str:
        rows = self.loaded.rows.values()
        counts = {
            "stuck": sum(row.stuck for row in rows),
            NEEDS_YOU: sum(row.session.state == NEEDS_YOU and not row.agent for row in rows),
        }
        return " · ".join(f"{count} {name}" for name, count in counts.items() if count)

    def title_suffix(self) -> str:
        return sparkline(self.loaded.tail, self.home.clock())

    def copy_text(self) -> str:
        return self._packet(self.selected) if self.selected else ""

    @property
    def selected(self) -> Governed | None:
        if self.rows.selected is None:
            return None
        return self.loaded.rows[self.rows.selected]

    @property
    def governed(self) -> Governed:
        assert self.selected
        return self.selected

    def _lacks_session(self) -> str | None:
        if self.selected is None:
            return "No session is selected."
        return None

    def _out_of_reach(self) -> str | None:
        if self.selected and self.selected.is_nodecodes and not self.selected.live:
            return "Nodecode counts this session itself, and its gateway does not answer."
        return self._lacks_session()

    def _lacks_terminal(self) -> str | None:
        return self._lacks_session() or lacks_terminal(self, self.governed.session)

    @action("governor.packet", "enter", "Packet", "Show the session's packet", off=_lacks_session)
    def packet(self) -> None:
        self.face.read(f"Packet of {self.governed.label}", self._packet(self.governed))

    @action(
        "governor.note",
        "n",
        "Note",
        "Send the session a note",
        off=_lacks_session,
        writes=True,
        opens_text=True,
    )
    def note(self) -> None:
        write_note(self, self.governed.session)

    @action(
        "governor.goal",
        "o",
        "Goal",
        "Set the session's goal",
        off=_out_of_reach,
        writes=True,
        opens_text=True,
    )
    def goal(self) -> None:
        row = self.governed

        def save(editing: Editing) -> None:
            goal = editing.values["goal"]
            editing.save(lambda: row.set_goal(self.home, goal), lambda _: self.face.flash("The goal is set"))

        field = Field("goal", value=row.goal, multiline=True)
        self.face.edit(Draft(f"The goal of {row.label}", [field], save, enter_submits=True))

    @action(
        "governor.reset", "r", "Reset", "Start the session's counts again", off=_out_of_reach, writes=True
    )
    def reset(self) -> None:
        def reset_nodecode() -> None:
            call = Cancellable(Gateway(self.home).reset)
            self.face.perform(call, lambda _: self.face.flash("Nodecode forgot every session"))

        if self.governed.is_nodecodes:
            self.face.confirm("Nodecode can only forget every session. Do that?", "Reset", reset_nodecode)
        else:
            reset = partial(self.governor.reset, self.governed.session.id)
            self.face.perform(reset, lambda _: self.face.flash("The counts start again"))

    @action(
        "governor.seal",
        "s",
        "Seal",
        "Seal a handoff from what the session tried",
        off=_lacks_session,
        writes=True,
    )
    def seal(self) -> None:
        from cells.agent.handoff import capsule_from, origin_of
        from console.views.delx.seal import open_seal_form

        row = self.governed
        open_seal_form(self, origin_of(row.session), capsule_from(row.goal, row.state))

    @action(
        "governor.visit",
        "w",
        "Terminal",
        "Go to the agent's tmux pane, or copy its resume command",
        off=_lacks_terminal,
    )
    def visit(self) -> None:
        go_to_terminal(self, self.governed.session)

    def _passes(self, row: Governed) -> bool:
        return not self.filter or self.matches(f"{row.label} {row.session.id} {row.reason}")

    def _read_report(
        self, tail: tuple[ReportLine, ...]
    ) -> tuple[tuple[ReportLine, ...], tuple[ReportLine, ...], bool]:
        """The latest lines, those of them that are new, and whether the file began again."""
        size = (stamp(self.governor.report_path) or (0, 0))[1]
        if self._follower and abs(size - self._follower.offset) < 4 * MEGABYTE:
            restarts = self._follower.restarts
            fresh = tuple(read_lines(deque(self._follower.read(), TAIL_LINES)))
            if restarts == self._follower.restarts:
                return (tail + fresh)[-TAIL_LINES:], fresh, False
        else:
            fresh = ()
        # The first look, a new file, or too far behind to catch up line by line.
        opened_before = self._follower is not None
        lines = self.governor.report.last(TAIL_LINES)
        self._follower = self.governor.report.follower(lines)
        lines += read_lines(self._follower.read())
        return tuple(lines), (fresh or tuple(lines)) if opened_before else (), True

    def _packet(self, row: Governed) -> str:
        if row.state and self.snapshot:
            from cells.governor.packet import packet

            return packet(row.state, self.snapshot.limits.settings.max_packet_actions)
        facts = [row.reason or (row.line.detail if row.line else ""), f"Goal: {row.goal}" if row.goal else ""]
        return "\n".join(
            filter(None, [*facts, "Its attempts are not on disk: Nodecode keeps them in its memory."])
        )


VIEW = GovernorView
