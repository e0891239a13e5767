"""Where capsules go, and the last ones field by field. Calls the service only on a key."""

from collections.abc import Callable, Collection, Coroutine, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from cells.delx import Capsule, Delx, Kept, Origin, Status
from cells.delx.capsules import FIELDS, LOCAL, RECEIVED, SENT, UNSENT
from cells.home import Refusal, duration, find_project, host_of, one_line
from console.views.actions import action
from console.views.delx.seal import open_seal_form
from console.views.face import Draft, Editing, Face, Field
from console.views.lines import Line, Span, dotted
from console.views.view import View
from console.views.work import Cancellable
from console.views.workspace import Workspace

STATES = {LOCAL: "sealed", SENT: "sent", RECEIVED: "fetched", UNSENT: "✗ unsent"}


@dataclass(frozen=True)
class Snapshot:
    status: Status
    capsules: dict[str, Kept]
    damaged: list[Refusal]
    here: Origin


class DelxView(View[Snapshot, str]):
    NAME = "delx"
    TITLE = "Delx"
    ABOUT = "Handoffs between sessions. The first line says where they go. Nothing is sent except on a key."
    PARTS = ("heading", "rows", "detail")
    FIT_ROWS = True

    def __init__(self, workspace: Workspace, face: Face):
        super().__init__(workspace, face)
        self.delx = Delx(self.home)

    def sources(self) -> Collection[Path]:
        return self.delx.shelf.path, self.home.root / "secrets"

    def load(self) -> Snapshot:
        status, (capsules, damaged) = self.delx.status(), self.delx.shelf.all()
        project = find_project(self.home, ".")
        return Snapshot(
            status, {kept.id: kept for kept in capsules}, damaged, Origin(project.name, project.branch)
        )

    def show(self, snapshot: Snapshot, previous: Snapshot | None) -> None:
        names = [
            name
            for name, kept in snapshot.capsules.items()
            if self.matches(f"{kept.project} {' '.join(kept.capsule)}")
        ]
        # Nothing here is answered by a keypress, so a pane that is only being watched shows the last capsule.
        self.rows.show(names, names[0] if names and not self.face.is_focused else None)

    def heading(self) -> Sequence[Line]:
        status = self.loaded.status
        mode = [Span("local", "good"), Span(" · capsules stay in this home", "dim")]
        if status.hosted:
            facts = f" · capsules go to {host_of(status.endpoint)} · agent {status.agent or 'not set'}"
            mode = [Span("hosted", "warn"), Span(facts, "dim")]
        damage = [[Span(f"✗ {self.shorten(str(refusal))}", "bad")] for refusal in self.loaded.damaged[:1]]
        return [mode, *damage]

    def row(self, key: str, width: int) -> Line:
        kept = self.loaded.capsules[key]
        age = f" {STATES.get(kept.state, kept.state)} {duration(self.home.clock() - kept.at)} ago"
        return [
            Span(f"{kept.project} " if kept.project else "", "accent"),
            Span(one_line(kept.goal, 120), flex=1),
            Span(age, "bad" if kept.state == UNSENT else "dim"),
        ]

    def detail(self, key: str) -> Sequence[Line]:
        kept = self.loaded.capsules[key]
        facts = {name: text for name, text in zip(FIELDS, kept.capsule, strict=True) if text}
        facts["from"] = dotted(kept.project, kept.branch, kept.session[:12])
        lines: list[Line] = [[Span(f"✗ {kept.error}", "bad")]] if kept.error else []
        return [*lines, *self._fact_lines(facts), [Span(self.loaded.status.next_step, "dim")]]

    def empty_detail(self) -> Sequence[Line]:
        hint = [
            Span("No capsule yet.", "strong"),
            Span(" What a session seals appears here; s seals one.", "dim"),
        ]
        return [*self._fact_lines({}), hint, [Span(self.loaded.status.next_step, "dim")]]

    def badge(self) -> str:
        unsent = sum(kept.state == UNSENT for kept in self.loaded.capsules.values())
        return f"{unsent} unsent" if unsent else ""

    @property
    def selected(self) -> Kept | None:
        if self.rows.selected is None:
            return None
        return self.loaded.capsules[self.rows.selected]

    @property
    def kept(self) -> Kept:
        assert self.selected
        return self.selected

    def _lacks_capsule(self) -> str | None:
        if self.selected is None:
            return "No capsule is selected."
        return None

    def _nothing_to_send(self) -> str | None:
        if self.selected and self.selected.state == UNSENT:
            return None
        return "Only an unsent capsule can be sent again."

    @action(
        "delx.send",
        "enter",
        "Send again",
        "Send the capsule that could not be sent",
        off=_nothing_to_send,
        writes=True,
    )
    def send(self) -> None:
        self._call(partial(self.delx.send, self.kept), "Sending…", self.face.flash)

    @action("delx.resume", "r", "Resume", "Read the last capsule back, as an agent would")
    def resume(self) -> None:
        self._call(Delx(self.home, self._origin()).resume, "Resuming…", partial(self.face.read, "Resume"))

    @action("delx.seal", "s", "Seal", "Seal a capsule from a form", writes=True)
    def seal(self) -> None:
        open_seal_form(self, self._origin(), Capsule())

    @action("delx.triage", "t", "Triage", "Send a problem to the service's public triage")
    def triage(self) -> None:
        def ask(editing: Editing) -> None:
            problem = editing.values["problem"]
            editing.save(Cancellable(lambda: self.delx.check(problem)), partial(self.face.read, "Triage"))

        problem = Field("problem", multiline=True, placeholder="What went wrong? Enter sends")
        heading = f"This goes to {self._host()}, without your credential."
        self.face.edit(Draft(heading, [problem], ask, enter_submits=True, title="Triage", size="small"))

    @action("delx.register", "R", "Register", "Get an identity from the service", writes=True)
    def register(self) -> None:
        agent = self.snapshot.status.agent if self.snapshot else ""

        def agreed() -> None:
            self._call(
                lambda: self.delx.register(replace_identity=bool(agent)),
                "Registering…",
                partial(self.face.read, "Registered"),
            )

        question = f"Get an identity from {self._host()}? Agents' capsules then go there."
        if agent:
            question = f"Replace the identity {agent} with a new one? Its capsules stay behind."
        self.face.confirm(question, "Register", agreed)

    @action(
        "delx.discard",
        "x",
        "Discard",
        "Remove the capsule from this home",
        off=_lacks_capsule,
        footer=False,
        writes=True,
    )
    def discard(self) -> None:
        kept = self.kept
        question = f"Remove the capsule “{one_line(kept.goal, 60)}” from this home?"
        self.face.confirm(question, "Discard", lambda: self.face.perform(lambda: self.delx.shelf.drop(kept)))

    def _call(
        self, verb: Callable[[], Coroutine[Any, Any, str]], doing: str, done: Callable[[str], object]
    ) -> None:
        self.face.perform(Cancellable(verb), done, doing=doing)

    def _host(self) -> str:
        return host_of(self.snapshot.status.endpoint) if self.snapshot else "the Delx service"

    def _origin(self) -> Origin:
        if kept := self.selected:
            return Origin(kept.project, kept.branch)
        return self.snapshot.here if self.snapshot else Origin()

    def _fact_lines(self, facts: dict[str, str]) -> list[Line]:
        status = self.loaded.status
        if status.hosted:
            facts |= {
                "endpoint": status.endpoint,
                "agent": status.agent or "not set",
                "session": status.session or "not set",
            }
        return [[Span(f"{name:9}", "dim"), Span(text)] for name, text in facts.items()]


VIEW = DelxView
