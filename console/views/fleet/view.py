"""Each watch with its health and recent items. The console only ever makes dry runs."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from cells.fleet import Fleet, News, Query, Watch
from cells.fleet.watches import health, last_activity
from cells.home import BadConfig, Refusal, duration, host_of, one_line
from console.views.actions import action
from console.views.face import Face, Menu
from console.views.fleet.form import watch_form
from console.views.lines import Line, Span
from console.views.view import View
from console.views.work import Cancellable
from console.views.workspace import Workspace

EMPTY = (
    [Span("No watches yet.", "strong")],
    [Span("A watch wakes an agent only when an MCP tool has new items.", "dim")],
    [Span("c", "key"), Span(" creates one, and so does an agent's fleet_news.", "dim")],
)


class Preview(NamedTuple):
    at: float
    outcome: News | Refusal | None  # None while it runs


class Offer(NamedTuple):
    """A tool of the server."""

    name: str
    about: str
    changes_things: bool


class FleetView(View[dict[str, Watch], str]):
    NAME = "fleet"
    TITLE = "Fleet"
    ABOUT = "Watches and their health. A preview is a dry run, so looking never takes an agent's news."
    EMPTY = EMPTY
    FIT_ROWS = True

    def __init__(self, workspace: Workspace, face: Face):
        super().__init__(workspace, face)
        self.fleet = Fleet(self.home)
        self._previews: dict[str, Preview] = {}
        self._opened_at = self.home.clock()

    def sources(self) -> Collection[Path]:
        store = self.fleet.store
        return store.states.path, store.records.path

    def load(self) -> dict[str, Watch]:
        return {watch.name: watch for watch in self.fleet.watches()}

    def show(self, snapshot: dict[str, Watch], previous: dict[str, Watch] | None) -> None:
        for name, watch in (previous or {}).items():
            # An agent has taken its news since.
            if name not in snapshot or (watch.seen, watch.updated_at) != (
                snapshot[name].seen,
                snapshot[name].updated_at,
            ):
                self._previews.pop(name, None)
        self.rows.show([name for name, watch in snapshot.items() if self.matches(f"{name} {watch.tool}")])

    def row(self, key: str, width: int) -> Line:
        watch = self.loaded[key]
        at, new = last_activity(watch), self._new(watch)
        if watch.problem:
            return [Span(key, flex=1), Span("✗ corrupt", "bad")]
        return [
            Span(key, flex=1),
            Span(f" {watch.tool}" if watch.tool != key else "", "dim", flex=watch.tool != key),
            Span(
                " ✗ failing" if health(watch) else f" {new} new" if new else "",
                "bad" if health(watch) else "warn",
            ),
            Span(f"{watch.seen:,} seen", "dim", 11, right=True),
            Span(f"{duration(self.home.clock() - at)} ago" if at else "never", "dim", 9, right=True),
        ]

    def detail(self, key: str) -> Sequence[Line]:
        watch = self.loaded[key]
        outcome = self._outcome(watch)
        lines: list[Line] = [[Span(f"✗ {self.shorten(health(watch))}", "bad")]] if health(watch) else []
        if isinstance(outcome, Refusal) and not watch.problem:
            lines.append([Span(f"✗ preview: {outcome}", "bad")])
        if not watch.problem:
            arguments = (
                "arguments not on record"
                if watch.arguments is None
                else ", ".join(f"{k}={v}" for k, v in watch.arguments.items())
            )
            facts = [watch.tool, arguments, f"by {watch.id_field}", host_of(watch.server)]
            lines.append([Span(" · ".join(filter(None, facts)), "dim")])
        unreported = outcome.items if isinstance(outcome, News) else watch.backlog
        lines += [
            [Span("new ", "warn"), Span(line.removeprefix("- "))] for line in list(unreported.values())[:50]
        ]
        lines += [[Span("    "), Span(str(line).removeprefix("- "), "dim")] for line in watch.recent]
        return lines

    def badge(self) -> str:
        new = sum(map(self._new, self.loaded.values()))
        if new:
            return f"{new} new"
        failing = sum(bool(health(watch)) for watch in self.loaded.values())
        return f"{failing} failing" if failing else ""

    def tick(self) -> None:
        for watch in self.loaded.values():
            last = self._previews.get(watch.name)
            waited = self.home.clock() - (last.at if last else self._opened_at)
            if 0 < watch.preview_seconds <= waited and not (last and last.outcome is None):
                self._preview(watch, asked=False)

    @property
    def watch(self) -> Watch:
        assert self.rows.selected is not None
        return self.loaded[self.rows.selected]

    def _lacks_watch(self) -> str | None:
        if self.rows.selected is None:
            return "No watch is selected."
        return None

    @action("fleet.preview", "enter", "Preview", "Show what is new, and mark nothing", off=_lacks_watch)
    def preview(self) -> None:
        watch = self.watch
        if watch.arguments is not None or watch.problem:
            self._preview(watch, asked=True)
        elif self.home.read_only:
            self.face.flash("Its arguments are not on record, and this console is read-only.")
        else:
            heading = "Nodecode's state file holds no arguments. Give those that the agent uses, to preview."
            self.face.edit(
                watch_form(self.fleet, watch, heading, lambda saved: self._preview(saved, asked=True))
            )

    @action("fleet.create", "c", "Create", "Create a watch from the server's tools", writes=True)
    def create(self) -> None:
        async def offers() -> list[Offer]:
            from cells.fleet.server import changes_things

            found = []
            for tool in await self.fleet.server(Watch("")).tools():
                takes = ", ".join(tool.input_schema.get("properties") or ()) or "no arguments"
                about = f"{one_line(tool.description or tool.name, 160)} · takes {takes}"
                found.append(Offer(tool.name, about, changes_things(tool)))
            return found

        def draw(offer: Offer) -> Line:
            return [Span(offer.name, flex=1), Span("not read-only" if offer.changes_things else "", "warn")]

        def choose(found: list[Offer]) -> None:
            self.face.choose(
                Menu(
                    "Watch which tool?",
                    found,
                    draw,
                    lambda o: self._define(o.name, o.about),
                    lambda o: o.about,
                )
            )

        def without_a_list(refusal: Refusal) -> None:
            if str(refusal) != "cancelled":
                self._define(
                    "", "Give the watch its own server." if isinstance(refusal, BadConfig) else str(refusal)
                )

        self.face.perform(
            Cancellable(offers), choose, without_a_list, doing="Asking the server for its tools…"
        )

    @action("fleet.edit", "e", "Edit", "Edit the watch", off=_lacks_watch, writes=True)
    def edit(self) -> None:
        self.face.edit(watch_form(self.fleet, self.watch, "", self._saved))

    @action("fleet.forget", "x", "Forget", "Forget the watch and its seen ids", off=_lacks_watch, writes=True)
    def forget(self) -> None:
        watch = self.watch
        question = (
            f"Forget {watch.name} and its {watch.seen:,} seen ids? Its next call records a new baseline."
        )
        self.face.confirm(
            question, "Forget", lambda: self.face.perform(lambda: self.fleet.forget(watch.name))
        )

    def _define(self, tool: str, heading: str) -> None:
        self.face.edit(watch_form(self.fleet, Watch("", tool), heading, self._saved))

    def _saved(self, watch: Watch) -> None:
        self.face.flash(f"Saved {watch.name}")
        self.face.reload()

    def _preview(self, watch: Watch, *, asked: bool) -> None:
        def ended(outcome: News | Refusal) -> None:
            self._previews[watch.name] = Preview(self.home.clock(), outcome)
            if asked and isinstance(outcome, News):
                self.face.read(f"Preview of {watch.name}", [Span(outcome.warning, "warn")], outcome.text)
            elif asked and isinstance(outcome, Refusal):
                self.face.complain(outcome)

        self._previews[watch.name] = Preview(self.home.clock(), None)
        call = Cancellable(lambda: self.fleet.preview(Query(watch.tool or watch.name, watch=watch.name)))
        self.face.perform(
            call, ended, ended, doing=f"Calling {watch.tool}…" if asked else "", quiet=not asked
        )

    def _outcome(self, watch: Watch) -> News | Refusal | None:
        return self._previews[watch.name].outcome if watch.name in self._previews else None

    def _new(self, watch: Watch) -> int:
        news = self._outcome(watch)
        return len(news.items) + news.more if isinstance(news, News) else len(watch.backlog)


VIEW = FleetView
