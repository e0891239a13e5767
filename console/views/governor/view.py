"""The sessions that have tripped, stuck ones first, above the report."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

from cells.governor import TRIPPED, Governor
from cells.home import duration
from cells.nodecode import Gateway
from console.views.actions import action
from console.views.face import Draft, Editing, Face, Field
from console.views.governor.report import News, sparkline
from console.views.governor.sessions import Governed, session_row
from console.views.governor.snapshot import RECENT_SECONDS, Loader, Snapshot
from console.views.lines import Line, Span
from console.views.session_actions import ask_to_stop, go_to_terminal, lacks_terminal, write_note
from console.views.view import View
from console.views.work import Cancellable
from console.views.workspace import Workspace

REFRESH_TICKS = 3


class GovernorView(View[Snapshot, tuple[str, str]]):
    NAME = "governor"
    TITLE = "Governor"
    ABOUT = (
        "The sessions that have tripped, above the report. j and k choose one; the page keys, g, G and the "
        "wheel scroll the report. The filter searches all of it, and finds any other session too. The title "
        "shows trips an hour."
    )
    PARTS = ("rows", "summary")
    FIT_ROWS = True

    def __init__(self, workspace: Workspace, face: Face):
        super().__init__(workspace, face)
        self.governor = Governor(self.home)
        self._loader = Loader(self.governor, workspace)
        self._ticks = 0
        self._news = News()
        self._asked_for = ""  # a session that another pane sent the operator to

    def sources(self) -> Collection[Path]:
        return self.governor.report_path, self.governor.tripped_path

    def load(self) -> Snapshot:
        return self._loader.load(self._asked_for, everything=bool(self.filter))

    def set_filter(self, text: str) -> None:
        had_filter = bool(self.filter)
        super().set_filter(text)
        if self.filter and not had_filter:
            self.face.reload()

    def tick(self) -> None:
        """The listed sessions' files are not watched, because their folders may hold thousands."""
        self._ticks += 1
        if self._ticks % REFRESH_TICKS == 0 and any(self.loaded.rows[key].state for key in self.rows.keys):
            self.face.reload()

    def show(self, snapshot: Snapshot, previous: Snapshot | None) -> None:
        self.rows.show([key for key, row in snapshot.rows.items() if self._is_listed(row)])
        for line in self._news.trips_in(snapshot.tail, self.home.clock()):
            self.face.announce(partial(self.governor.announce, line, snapshot.sessions[line.session]))

    def row(self, key: tuple[str, str], width: int) -> Line:
        return session_row(self.loaded.rows[key], self.loaded.limits, self.home.clock(), width)

    def summary(self) -> Line:
        if self.loaded.damaged:
            return [Span(f" ✗ {self.shorten(str(self.loaded.damaged[0]))}", "bad", flex=1)]
        if self.selected is None:
            return [Span("")]
        return [Span(f" {self.selected.gauges(self.loaded.limits)}", "dim", flex=1)]

    def badge(self) -> str:
        stuck = sum(row.stuck for row in self.loaded.rows.values())
        if not stuck:
            return ""
        return f"{stuck} stuck"

    def title_suffix(self) -> str:
        return sparkline(self.loaded.tail.lines, self.home.clock())

    def has_content(self) -> bool:
        if self.snapshot is None:
            return False
        if self.snapshot.damaged or any(row.stuck or row.live for row in self.snapshot.rows.values()):
            return True
        return self.home.clock() - self._last_trip() < RECENT_SECONDS

    def brief(self) -> str:
        if not self._last_trip():
            return "no trips"
        return f"last trip {duration(self.home.clock() - self._last_trip())} ago"

    def select_session(self, session: str) -> bool:
        """Select its stuck subagent, if it has one, else the session itself."""
        if self.snapshot is None:
            return False
        self._asked_for = session
        # Its state may not be loaded yet, and the caller needs a row now.
        self.snapshot = self.snapshot.with_row_for(session)
        self.show(self.snapshot, self.snapshot)
        self.face.reload()
        for index, key in enumerate(self.rows.keys):
            if key == (session, "") or (key[0] == session and self.snapshot.rows[key].stuck):
                self.rows.move(index)
                return True
        return False

    def copy_text(self) -> str:
        if self.selected is None:
            return ""
        return self.selected.packet(self.loaded.limits)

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

    def _cannot_stop(self) -> str | None:
        if self.selected and self.selected.is_nodecodes:
            return "Nodecode's turns can be stopped only in Nodecode."
        if self.selected and not self.selected.stuck:
            return "This session is not stuck."
        return self._lacks_session()

    def _lacks_terminal(self) -> str | None:
        return self._lacks_session() or lacks_terminal(self, self.governed.session)

    @action("governor.packet", "enter", "Packet", "Show the session's packet", off=_lacks_session)
    def packet(self) -> None:
        row = self.governed
        show = partial(self.face.read, f"Packet of {row.label}")
        if row.is_nodecodes:
            show(self.copy_text())
        else:
            self.face.perform(lambda: self.governor.packet(self.governor.state(*row.key)), show, quiet=True)

    @action("governor.stop", "x", "Stop", "Stop the stuck agent's turn", off=_cannot_stop, writes=True)
    def stop(self) -> None:
        session = self.governed.session
        ask_to_stop(self, session.id, session.label)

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
        from cells.agent import capsule_from, origin_of
        from console.views.delx.seal import open_seal_form, seal_for_session

        row = self.governed
        if row.session.client and not (row.agent or row.is_nodecodes):
            seal_for_session(self, row.session.id)
        else:  # only the governor knows what it did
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

    def _is_listed(self, row: Governed) -> bool:
        if self.filter:
            return self.matches(f"{row.label} {row.session.id} {row.cause()}")
        return row.has_tripped or row.key == (self._asked_for, "")

    def _last_trip(self) -> float:
        """When the report last had a trip, or 0."""
        if self.snapshot is None:
            return 0
        return next((line.at for line in reversed(self.snapshot.tail.lines) if line.event == TRIPPED), 0)


VIEW = GovernorView
