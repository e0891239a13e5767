"""Where capsules go, and the last ones field by field. Calls the service only on a key."""

from collections.abc import Callable, Collection, Coroutine, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textual.widget import Widget

from cells.delx import Capsule, Delx, Kept, Origin, Status
from cells.delx.capsules import FIELDS, LOCAL, RECEIVED, SENT, UNSENT
from cells.home import Refusal
from cells.home.projects import find_project
from cells.home.text import duration, host_of, one_line
from console.keys import key
from console.panes.base import Pane
from console.panes.delx.seal import open_seal_form
from console.screens.confirm import Confirm
from console.screens.form import Form
from console.screens.reader import Reader
from console.widgets.editor import Editor, Field
from console.widgets.lines import Line, Span
from console.widgets.rows import RowList
from console.widgets.text_view import TextView
from console.work import Cancellable
from console.workspace import Workspace

STATES = {LOCAL: "sealed", SENT: "sent", RECEIVED: "fetched", UNSENT: "✗ unsent"}


@dataclass(frozen=True)
class Snapshot:
    status: Status
    capsules: dict[str, Kept]
    damaged: list[Refusal]
    here: Origin


class DelxPane(Pane[Snapshot]):
    NAME = "delx"
    TITLE = "Delx"
    ABOUT = "Handoffs between sessions. The first line says where they go. Nothing is sent except on a key."
    WRITES = ("seal", "register", "send", "discard")
    BINDINGS = [
        key("enter", "delx.send", "Send again", "Send the capsule that could not be sent"),
        key("r", "delx.resume", "Resume", "Read the last capsule back, as an agent would"),
        key("s", "delx.seal", "Seal", "Seal a capsule from a form"),
        key("t", "delx.triage", "Triage", "Send a problem to the service's public triage"),
        key("R", "delx.register", "Register", "Get an identity from the service"),
        key("x", "delx.discard", "Discard", "Remove the capsule from this home", show=False),
    ]

    def __init__(self, workspace: Workspace, hotkey: str):
        super().__init__(workspace, hotkey)
        self.delx = Delx(self.home)
        self.rows: RowList[str] = RowList(self._draw_row, self._moved)
        self._mode = TextView(classes="heading")

    def body(self) -> Iterable[Widget]:
        return self._mode, self.rows, self.detail

    def sources(self) -> Collection[Path]:
        return self.delx.shelf.path, self.home.root / "secrets"

    def load(self) -> Snapshot:
        status, (capsules, damaged) = self.delx.status(), self.delx.shelf.all()
        project = find_project(self.home, ".")
        return Snapshot(
            status, {kept.id: kept for kept in capsules}, damaged, Origin(project.name, project.branch)
        )

    def show(self, snapshot: Snapshot, previous: Snapshot | None) -> None:
        status, capsules = snapshot.status, snapshot.capsules
        mode = [Span("local", "good"), Span(" · capsules stay in this home", "dim")]
        if status.hosted:
            facts = f" · capsules go to {host_of(status.endpoint)} · agent {status.agent or 'not set'}"
            mode = [Span("hosted", "warn"), Span(facts, "dim")]
        self._mode.show(
            mode, *([Span(f"✗ {self.shorten(str(refusal))}", "bad")] for refusal in snapshot.damaged[:1])
        )
        names = [
            name
            for name, kept in capsules.items()
            if self.matches(f"{kept.project} {' '.join(kept.capsule)}")
        ]
        # Nothing here is answered by a keypress, so a pane that is only being watched shows the last capsule.
        self.rows.show(names, names[0] if names and not self.has_focus_within else None)
        self.rows.shrink_to_rows()
        self.set_empty(not names)
        unsent = sum(kept.state == UNSENT for kept in capsules.values())
        self.set_counts(f"{unsent} unsent" if unsent else "")
        self._moved(False)

    def tick(self) -> None:
        self.rows.redraw_if_changed()

    @property
    def selected(self) -> Kept | None:
        return self.snapshot.capsules.get(self.rows.selected or "") if self.snapshot else None

    def obstacle(self, action: str) -> str | None:
        kept = self.selected
        if reason := super().obstacle(action):
            return reason
        if action == "send" and not (kept and kept.state == UNSENT):
            return "Only an unsent capsule can be sent again."
        return "No capsule is selected." if action == "discard" and not kept else None

    def action_resume(self) -> None:
        self._call(
            Delx(self.home, self._origin()).resume, "Resuming…", lambda text: self._read("Resume", text)
        )

    def action_seal(self) -> None:
        open_seal_form(self, self._origin(), Capsule())

    def action_send(self) -> None:
        if kept := self.selected:
            self._call(lambda: self.delx.send(kept), "Sending…", self.flash)

    def action_discard(self) -> None:
        if kept := self.selected:
            question = f"Remove the capsule “{one_line(kept.goal, 60)}” from this home?"
            self.app.push_screen(
                Confirm(question, "Discard", lambda: self.perform(lambda: self.delx.shelf.drop(kept)))
            )

    def action_triage(self) -> None:
        def ask(editor: Editor) -> None:
            problem = editor.values["problem"]
            editor.save(
                Cancellable(lambda: self.delx.check(problem)), lambda text: self._read("Triage", text)
            )

        problem = Field("problem", multiline=True, placeholder="What went wrong? Enter sends")
        heading = f"This goes to {self._host()}, without your credential."
        self.app.push_screen(
            Form("Triage", Editor(heading, problem, submit=ask, enter_submits=True)).add_class("small")
        )

    def action_register(self) -> None:
        agent = self.snapshot.status.agent if self.snapshot else ""

        def register() -> None:
            self._call(
                lambda: self.delx.register(replace_identity=bool(agent)),
                "Registering…",
                lambda text: self._read("Registered", text),
            )

        question = f"Get an identity from {self._host()}? Agents' capsules then go there."
        if agent:
            question = f"Replace the identity {agent} with a new one? Its capsules stay behind."
        self.app.push_screen(Confirm(question, "Register", register))

    def _call(
        self, verb: Callable[[], Coroutine[Any, Any, str]], doing: str, done: Callable[[str], object]
    ) -> None:
        self.perform(Cancellable(verb), done, doing=doing)

    def _read(self, title: str, text: str) -> None:
        self.app.push_screen(Reader(title, text))

    def _host(self) -> str:
        return host_of(self.snapshot.status.endpoint) if self.snapshot else "the Delx service"

    def _origin(self) -> Origin:
        if kept := self.selected:
            return Origin(kept.project, kept.branch)
        return self.snapshot.here if self.snapshot else Origin()

    def _draw_row(self, name: str, width: int) -> Line:
        assert self.snapshot
        kept = self.snapshot.capsules[name]
        age = f" {STATES.get(kept.state, kept.state)} {duration(self.home.clock() - kept.at)} ago"
        return [
            Span(f"{kept.project} " if kept.project else "", "accent"),
            Span(one_line(kept.goal, 120), flex=1),
            Span(age, "bad" if kept.state == UNSENT else "dim"),
        ]

    def _moved(self, by_hand: bool) -> None:
        self.refresh_bindings()
        if not self.snapshot:
            return
        status, kept = self.snapshot.status, self.selected
        facts = {name: text for name, text in zip(FIELDS, kept.capsule, strict=True) if text} if kept else {}
        if kept:
            facts["from"] = " · ".join(filter(None, (kept.project, kept.branch, kept.session[:12])))
        if status.hosted:
            facts |= {
                "endpoint": status.endpoint,
                "agent": status.agent or "not set",
                "session": status.session or "not set",
            }
        lines: list[Line] = [[Span(f"✗ {kept.error}", "bad")]] if kept and kept.error else []
        lines += [[Span(f"{name:9}", "dim"), Span(text)] for name, text in facts.items()]
        if not kept:
            lines.append(
                [
                    Span("No capsule yet.", "strong"),
                    Span(" What a session seals appears here; s seals one.", "dim"),
                ]
            )
        self.detail.show(*lines, [Span(status.next_step, "dim")], keep_scroll=not by_hand)
