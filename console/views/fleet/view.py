"""Each watch with its health and recent items. The console only ever makes dry runs."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from cells.fleet import Fleet, News, Watch, health
from cells.home import Refusal
from console.views.actions import action
from console.views.face import Face
from console.views.fleet.form import watch_form
from console.views.fleet.previews import Previews
from console.views.fleet.wording import facts, last_checked, what_it_does
from console.views.lines import Line, Span
from console.views.view import View
from console.views.work import Cancelled
from console.views.workspace import Workspace

MOST_NEW_LINES = 50
FIRST_LOOK = 20  # the first frame waits only for the watches that it has room for
ROOM_FOR_TOOL = 60


class FleetView(View[dict[str, Watch], str]):
    NAME = "fleet"
    TITLE = "Fleet"
    ABOUT = "Watches and their health. A preview is a dry run, so looking never takes an agent's news."
    FIT_ROWS = True

    def __init__(self, workspace: Workspace, face: Face):
        super().__init__(workspace, face)
        self.fleet = Fleet(self.home)
        self._previews = Previews(self.fleet, face)
        self._just_saved = ""

    def sources(self) -> Collection[Path]:
        store = self.fleet.store
        return store.states.path, store.records.path

    def load(self) -> dict[str, Watch]:
        """The watcher's first report causes a second load, which has them all."""
        store = self.fleet.store
        if self.snapshot is None:
            names = store.names()
            if len(names) > FIRST_LOOK:
                with suppress(Refusal):  # one is damaged, and the whole load says how
                    return {name: store.get(name) for name in names[:FIRST_LOOK]}
        return {watch.name: watch for watch in self.fleet.watches()}

    def show(self, snapshot: dict[str, Watch], previous: dict[str, Watch] | None) -> None:
        self._previews.drop_outdated(previous or {}, snapshot)
        self.rows.show([name for name, watch in snapshot.items() if self.matches(f"{name} {watch.tool}")])
        if self._just_saved in self.rows.keys:
            self.rows.select(self._just_saved)
            self._just_saved = ""

    def row(self, key: str, width: int) -> Line:
        watch = self.loaded[key]
        spans = [Span(key, flex=1)]
        if watch.problem:
            return [*spans, Span("✗ corrupt", "bad")]
        if watch.tool != key and width >= ROOM_FOR_TOOL:
            spans.append(Span(f" {watch.tool}", "dim", flex=1))
        return [
            *spans,
            self._standing(watch)._replace(width=13, right=True),
            Span(f"{watch.seen:,} seen", "dim", 11, right=True),
            Span(last_checked(watch, self.home.clock()), "dim", 9, right=True),
        ]

    def detail(self, key: str) -> Sequence[Line]:
        watch = self.loaded[key]
        if watch.problem:
            return [[Span(f"✗ {self.shorten(health(watch))}", "bad")]]
        lines = [*self._troubles(watch), [Span(facts(watch), "dim")]]
        outcome = self._previews.outcome(watch)
        unreported = outcome.items if isinstance(outcome, News) else watch.backlog
        newest = list(unreported.values())[:MOST_NEW_LINES]
        lines += [[Span("new ", "warn"), Span(str(line).removeprefix("- "))] for line in newest]
        lines += [[Span("    "), Span(str(line).removeprefix("- "), "dim")] for line in watch.recent]
        return lines

    def introduction(self) -> Sequence[Line]:
        create = Span(self.key_of("fleet.create"), "key")
        return [
            [Span("No watches yet.", "strong")],
            [Span("A watch wakes an agent only when an MCP tool has new items.", "dim")],
            [create, Span(" creates one, and so does an agent's fleet_news.", "dim")],
        ]

    def badge(self) -> str:
        watches = self.loaded.values()
        counts = {
            "new": sum(self._previews.count_new(watch) for watch in watches),
            "failing": sum(self._is_failing(watch) for watch in watches),
            "to confirm": sum(bool(watch.unconfirmed) for watch in watches),
        }
        return " · ".join(f"{count} {word}" for word, count in counts.items() if count)

    def brief(self) -> str:
        return f"no watches · {self.key_of('fleet.create')} creates one"

    def tick(self) -> None:
        self._previews.start_due(self.loaded.values())

    @property
    def watch(self) -> Watch:
        assert self.rows.selected is not None
        return self.loaded[self.rows.selected]

    def _lacks_watch(self) -> str | None:
        if self.rows.selected is None:
            return "No watch is selected."
        return None

    def _has_nothing_to_confirm(self) -> str | None:
        if self.rows.selected is not None and not self.watch.unconfirmed:
            return "This watch has nothing to confirm."
        return self._lacks_watch()

    def _cannot_be_edited(self) -> str | None:
        if self.rows.selected is not None and self.watch.is_held:
            return f"Confirm it first, with {self.key_of('fleet.confirm')}."
        return self._lacks_watch()

    @action(
        "fleet.confirm",
        "t",
        "Confirm",
        "Show what the watch runs and sends, and trust it",
        off=_has_nothing_to_confirm,
        writes=True,
    )
    def confirm(self) -> None:
        def look(name: str) -> tuple[Watch, list[str]]:
            from cells.agent import with_current_server

            shown = with_current_server(self.fleet.watch(name))
            return shown, what_it_does(self.fleet, shown)

        def ask(looked: tuple[Watch, list[str]]) -> None:
            shown, lines = looked
            question = "\n".join([f"Let {shown.name} do this?", "", *lines])
            store = partial(self.face.perform, lambda: self.fleet.confirm(shown), self._saved)
            self.face.confirm(question, "Confirm", store)

        self.face.perform(partial(look, self.watch.name), ask)

    @action("fleet.preview", "enter", "Preview", "Show what is new, and mark nothing", off=_lacks_watch)
    def preview(self) -> None:
        watch = self.watch
        if watch.is_held and not self.home.read_only:
            self.confirm()
        elif watch.arguments is not None or watch.problem:
            self._previews.show(watch)
        elif self.home.read_only:
            self.face.flash("Its arguments are not on record, and this console is read-only.")
        else:
            heading = "Nodecode's state file holds no arguments. Give those that the agent uses, to preview."
            self.face.edit(watch_form(self.fleet, watch, heading, self._previews.show))

    @action("fleet.create", "c", "Create", "Create a watch from a server's tools", writes=True)
    def create(self) -> None:
        from console.views.fleet.creating import Creation

        Creation(self.fleet, self.face, self._saved).start()

    @action("fleet.edit", "e", "Edit", "Edit the watch", off=_cannot_be_edited, writes=True, opens_text=True)
    def edit(self) -> None:
        self.face.edit(watch_form(self.fleet, self.watch, "", self._saved))

    @action("fleet.forget", "x", "Forget", "Forget the watch and its seen ids", off=_lacks_watch, writes=True)
    def forget(self) -> None:
        watch = self.watch
        question = (
            f"Forget {watch.name} and its {watch.seen:,} seen ids? Its next call records a new baseline."
        )
        self.face.confirm(
            question, "Forget", partial(self.face.perform, lambda: self.fleet.forget(watch.name))
        )

    def _saved(self, watch: Watch) -> None:
        self._previews.drop(watch.name)
        self._just_saved = watch.name
        self.face.flash(f"Saved {watch.name}")
        self.face.reload()

    def _is_failing(self, watch: Watch) -> bool:
        if watch.unconfirmed:
            return False
        outcome = self._previews.outcome(watch)
        return bool(health(watch)) or (isinstance(outcome, Refusal) and not isinstance(outcome, Cancelled))

    def _standing(self, watch: Watch) -> Span:
        if watch.unconfirmed:
            return Span(" ! to confirm", "warn")
        if self._is_failing(watch):
            return Span(" ✗ failing", "bad")
        new = self._previews.count_new(watch)
        if new:
            return Span(f" {new} new", "warn")
        return Span("")

    def _troubles(self, watch: Watch) -> list[Line]:
        if watch.unconfirmed:
            hint = [Span(self.key_of("fleet.confirm"), "key"), Span(" shows what it runs and sends.", "dim")]
            return [[Span(f"! {health(watch)}", "warn")], hint]
        lines: list[Line] = []
        if health(watch):
            lines.append([Span(f"✗ {self.shorten(health(watch))}", "bad")])
        outcome = self._previews.outcome(watch)
        if isinstance(outcome, Refusal):
            lines.append([Span(f"✗ preview: {outcome}", "bad")])
        return lines


VIEW = FleetView
