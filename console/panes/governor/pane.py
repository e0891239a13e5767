"""Sessions, stuck ones first, above the report."""

from collections import deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from textual.widget import Widget

from cells.governor import Governor, Limits, State
from cells.governor.report import ReportLine, read_lines
from cells.home import Refusal
from cells.home.disk import MEGABYTE, stamp
from cells.home.sessions import NEEDS_YOU, SessionIndex
from cells.home.tail import Follower
from cells.home.text import duration
from cells.nodecode import Gateway
from console.governed import Governed, governed_sessions, sparkline
from console.keys import key
from console.panes.base import Pane
from console.panes.governor.report_view import ReportView
from console.panes.session_actions import go_to_terminal, write_note
from console.screens.confirm import Confirm
from console.screens.reader import Reader
from console.widgets.bar import Bar
from console.widgets.editor import Editor, Field
from console.widgets.lines import Line, Span
from console.widgets.rows import RowList
from console.work import Cancellable, in_worker
from console.workspace import Workspace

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


class GovernorPane(Pane[Snapshot]):
    NAME = "governor"
    TITLE = "Governor"
    ABOUT = (
        "Sessions, stuck ones first, above the report. j and k choose a session; the page keys, g, G and the "
        "wheel scroll the report, and the filter searches all of it. The title shows trips an hour."
    )
    OPEN_TEXT = ("note", "goal")
    WRITES = ("note", "goal", "reset", "seal")
    BINDINGS = [
        key("enter", "governor.packet", "Packet", "Show the session's packet"),
        key("f", "governor.follow", "Follow", "Follow the end of the report, or stop"),
        key("n", "governor.note", "Note", "Send the session a note"),
        key("o", "governor.goal", "Goal", "Set the session's goal"),
        key("r", "governor.reset", "Reset", "Start the session's counts again"),
        key("s", "governor.seal", "Seal", "Seal a handoff from what the session tried"),
        key("w", "governor.visit", "Terminal", "Go to the agent's tmux pane, or copy its resume command"),
        key("pageup", "governor.page_up", "Older lines", show=False, action="page(-1)"),
        key("pagedown", "governor.page_down", "Newer lines", show=False, action="page(1)"),
        key("g,home", "governor.start", "The start of the report", show=False),
        key("G,end", "governor.end", "The end of the report", show=False),
    ]

    def __init__(self, workspace: Workspace, hotkey: str):
        super().__init__(workspace, hotkey)
        self.governor = Governor(self.home)
        self.rows: RowList[tuple[str, str]] = RowList(self._draw_row, self._moved)
        self.report = ReportView(self.governor.report, self.home.clock, self._show_status)
        self._gauges = Bar(classes="gauges")
        self._status = ""
        self._follower: Follower | None = None
        self._alerted: deque[str] = deque(maxlen=TAIL_LINES)

    def body(self) -> Iterable[Widget]:
        return self.rows, self._gauges, self.report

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
        fresh = () if previous is snapshot else snapshot.fresh
        self.report.show(snapshot.tail, fresh, snapshot.sessions, self.filter.casefold().split())
        if snapshot.restarted and previous is not snapshot:
            self.report.follow()
        rows = snapshot.rows.items()
        self.rows.show(
            [k for k, r in rows if not self.filter or self.matches(f"{r.label} {r.session.id} {r.reason}")]
        )
        self.rows.shrink_to_rows()
        self._show_counts(snapshot)
        self._moved(False)
        for line in fresh[-MOST_ALERTS:]:
            if line.identity not in self._alerted and self.home.clock() - line.at < NEWS_SECONDS:
                self._alert(line, snapshot.sessions)
        self._alerted.extend(line.identity for line in (fresh if previous else snapshot.tail))

    def tick(self) -> None:
        self.rows.redraw_if_changed()
        if self.snapshot and not self.problem and int(self.home.clock()) % 60 == 0:
            self._show_counts(self.snapshot)

    @property
    def selected(self) -> Governed | None:
        return self.snapshot.rows.get(self.rows.selected) if self.snapshot and self.rows.selected else None

    def copy_text(self) -> str:
        return self._packet(self.selected) if self.selected else ""

    def obstacle(self, action: str) -> str | None:
        row = self.selected
        if (reason := super().obstacle(action)) or action not in (*self.WRITES, "packet", "visit"):
            return reason
        if row is None:
            return "No session is selected."
        if action == "visit" and not (row.session.pane or row.session.resume):
            return f"No terminal is on record for {row.session.name}."
        if action in ("goal", "reset") and row.is_nodecodes and not row.live:
            return "Nodecode counts this session itself, and its gateway does not answer."
        return None

    def action_packet(self) -> None:
        if row := self.selected:
            self.app.push_screen(Reader(f"Packet of {row.label}", self._packet(row)))

    def action_follow(self) -> None:
        if self.report.following:
            self.report.pause()
        else:
            self.report.follow()

    def action_page(self, pages: int) -> None:
        self.report.move(pages * max(self.report.size.height - 1, 1))

    def action_detail(self, lines: int) -> None:
        self.report.move(lines)

    def action_start(self) -> None:
        self.report.to_start()

    def action_end(self) -> None:
        self.report.follow()

    async def action_note(self) -> None:
        if row := self.selected:
            await write_note(self, row.session)

    async def action_goal(self) -> None:
        if not (row := self.selected):
            return

        def save(editor: Editor) -> None:
            goal = editor.values["goal"]
            editor.save(lambda: row.set_goal(self.home, goal), lambda _: self.flash("The goal is set"))

        goal = Field("goal", value=row.goal, multiline=True)
        await self.edit(Editor(f"The goal of {row.label}", goal, submit=save, enter_submits=True))

    def action_reset(self) -> None:
        def reset_nodecode() -> None:
            self.perform(
                Cancellable(Gateway(self.home).reset), lambda _: self.flash("Nodecode forgot every session")
            )

        if (row := self.selected) and row.is_nodecodes:
            self.app.push_screen(
                Confirm("Nodecode can only forget every session. Do that?", "Reset", reset_nodecode)
            )
        elif row:
            self.perform(
                lambda: self.governor.reset(row.session.id), lambda _: self.flash("The counts start again")
            )

    def action_seal(self) -> None:
        from cells.agent.handoff import capsule_from, origin_of
        from console.panes.delx.seal import open_seal_form

        if row := self.selected:
            open_seal_form(self, origin_of(row.session), capsule_from(row.goal, row.state))

    def action_visit(self) -> None:
        if row := self.selected:
            go_to_terminal(self, row.session)

    def on_row_list_opened(self) -> None:
        self.action_packet()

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

    def _alert(self, line: ReportLine, sessions: SessionIndex) -> None:
        def ring(notice: str) -> None:
            if notice:
                self.post_message(self.Alert(notice))

        in_worker(self, lambda: self.governor.announce(line, sessions[line.session]), ring)

    def _show_counts(self, snapshot: Snapshot) -> None:
        rows = snapshot.rows.values()
        counts = {
            "stuck": sum(row.stuck for row in rows),
            NEEDS_YOU: sum(row.session.state == NEEDS_YOU and not row.agent for row in rows),
        }
        badge = " · ".join(f"{count} {name}" for name, count in counts.items() if count)
        self.set_counts(badge, sparkline(snapshot.tail, self.home.clock()))

    def _show_status(self, status: str) -> None:
        if status != self._status:
            self._status = status
            self.flash(status, lasting=True)

    def _moved(self, by_hand: bool) -> None:
        row, snapshot = self.selected, self.snapshot
        if snapshot and snapshot.damaged:
            self._gauges.show([Span(f" ✗ {self.shorten(str(snapshot.damaged[0]))}", "bad", flex=1)])
        else:
            self._gauges.show(
                [Span(f" {row.gauges(snapshot.limits)}", "dim", flex=1)] if row and snapshot else ()
            )
        self.refresh_bindings()

    def _draw_row(self, name: tuple[str, str], width: int) -> Line:
        assert self.snapshot
        row, now = self.snapshot.rows[name], self.home.clock()
        standing, limits = row.standing(now), self.snapshot.limits.thresholds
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
