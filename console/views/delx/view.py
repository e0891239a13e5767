"""Where capsules go, and the last ones field by field. Calls the service only on a key."""

from collections.abc import Callable, Collection, Coroutine, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from cells.delx import UNSENT, Capsule, Delx, Kept, Origin, Status
from cells.home import Refusal, one_line
from console.views.actions import action
from console.views.delx import drawing
from console.views.delx.listing import origin_here, standing
from console.views.delx.seal import choose_taker, open_seal_form
from console.views.face import Draft, Editing, Face, Field
from console.views.lines import Line, Span
from console.views.view import View
from console.views.work import Cancellable
from console.views.workspace import Workspace


@dataclass(frozen=True)
class Snapshot:
    status: Status
    capsules: dict[str, Kept]  # by id, latest first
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
        return self.delx.sources

    def load(self) -> Snapshot:
        capsules, damaged = self.delx.capsules()
        by_id = {kept.id: kept for kept in capsules}
        return Snapshot(self.delx.status(), by_id, damaged, origin_here(self.home))

    def show(self, snapshot: Snapshot, previous: Snapshot | None) -> None:
        ids = [
            kept.id
            for kept in snapshot.capsules.values()
            if self.matches(" ".join((kept.id, kept.place, *kept.capsule)))
        ]
        # A pane that is only being watched shows the last capsule.
        if ids and not self.face.is_focused:
            self.rows.show(ids, ids[0])
        else:
            self.rows.show(ids)

    def heading(self) -> Sequence[Line]:
        lines = [drawing.mode_line(self.loaded.status)]
        if self.loaded.status.held:
            advice = f"Agents' capsules wait here until you allow sending: {self.key_of('delx.allow')}"
            lines.append([Span(advice, "warn")])
        if self.loaded.damaged:
            lines.append([Span(f"✗ {self.shorten(str(self.loaded.damaged[0]))}", "bad")])
        return lines

    def row(self, key: str, width: int) -> Line:
        return drawing.capsule_row(self.loaded.capsules[key], self.home.clock())

    def detail(self, key: str) -> Sequence[Line]:
        return [
            *drawing.capsule_detail(self.loaded.capsules[key]),
            *drawing.account_detail(self.loaded.status),
        ]

    def introduction(self) -> Sequence[Line]:
        advice = f" What a session seals appears here; {self.key_of('delx.seal')} seals one."
        return [
            [Span("No capsule yet.", "strong"), Span(advice, "dim")],
            *drawing.account_detail(self.loaded.status),
        ]

    def has_content(self) -> bool:
        """Capsules that are simply there need no room. Anything that is wrong does."""
        if self.snapshot is None:
            return False
        return bool(self.badge() or self.snapshot.damaged or self.snapshot.status.held)

    def brief(self) -> str:
        if self.snapshot is None or not self.snapshot.capsules:
            return "no handoffs yet"
        latest = next(iter(self.snapshot.capsules.values()))
        return f"{one_line(latest.place or latest.goal, 40)}, {standing(latest, self.home.clock())}"

    def badge(self) -> str:
        unsent = sum(kept.state == UNSENT for kept in self.loaded.capsules.values())
        if not unsent:
            return ""
        return f"{unsent} unsent"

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

    def _nothing_to_allow(self) -> str | None:
        if self.snapshot and self.snapshot.status.held:
            return None
        return "Nothing is being held back from the service."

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

    @action(
        "delx.hand", "h", "Hand over", "Give the capsule to a live agent", off=_lacks_capsule, writes=True
    )
    def hand(self) -> None:
        choose_taker(self, self.kept)

    @action("delx.resume", "r", "Resume", "Read the capsule back, as an agent would")
    def resume(self) -> None:
        cell, kept = Delx(self.home, self._origin()), self.selected

        async def read() -> str:
            if kept and kept != cell.left().own:
                return await cell.resume(kept.id)
            return await cell.resume()

        self._call(read, "Resuming…", partial(self.face.read, "Resume"))

    @action("delx.seal", "s", "Seal", "Seal a capsule from a form", writes=True, opens_text=True)
    def seal(self) -> None:
        open_seal_form(self, self._origin(), Capsule())

    @action("delx.triage", "t", "Triage", "Send a problem to the service's public triage", opens_text=True)
    def triage(self) -> None:
        def ask(editing: Editing) -> None:
            problem = editing.values["problem"]
            editing.save(Cancellable(lambda: self.delx.check(problem)), partial(self.face.read, "Triage"))

        problem = Field("problem", multiline=True, placeholder="What went wrong? Enter sends")
        heading = f"This goes to {self._host()}, without your credential."
        self.face.edit(Draft(heading, [problem], ask, enter_submits=True, title="Triage", size="small"))

    @action("delx.register", "R", "Register", "Get an identity from the service", writes=True)
    def register(self) -> None:
        question = f"Get an identity from {self._host()}? Agents' capsules then go there."
        replaces = bool(self.snapshot and self.snapshot.status.agent)
        if replaces:
            question = (
                f"Replace the identity {self.loaded.status.agent} with a new one? Its capsules stay behind."
            )

        def agreed() -> None:
            register = partial(self.delx.register, replace_identity=replaces)
            self._call(register, "Registering…", partial(self.face.read, "Registered"))

        self.face.confirm(question, "Register", agreed)

    @action(
        "delx.allow",
        "A",
        "Allow sending",
        "Let agents' tools send to the service without a prompt",
        off=_nothing_to_allow,
        writes=True,
    )
    def allow(self) -> None:
        question = (
            f"Let agents send capsules and remembered lines to {self._host()}? Their clients may not ask you."
        )
        self.face.confirm(question, "Allow", lambda: self.face.perform(self.delx.allow, self.face.flash))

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
        if self.snapshot is None:
            return "the Delx service"
        return self.snapshot.status.host

    def _origin(self) -> Origin:
        """The selected capsule's place, else the console's own."""
        if self.selected:
            return self.selected.origin._replace(session="")
        if self.snapshot:
            return self.snapshot.here
        return Origin()


VIEW = DelxView
