"""Each watch with its health and recent items. The console only ever makes dry runs."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from cells.fleet import Fleet, News, Query, Watch
from cells.fleet.watches import health, last_activity
from cells.home import BadConfig, Refusal
from cells.home.text import duration, host_of, one_line
from console.keys import key
from console.panes.base import Pane
from console.panes.fleet.form import watch_form
from console.screens.choose import Choose
from console.screens.confirm import Confirm
from console.screens.reader import Reader
from console.widgets.lines import Line, Span
from console.widgets.rows import RowList
from console.work import Cancellable
from console.workspace import Workspace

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


class FleetPane(Pane[dict[str, Watch]]):
    NAME = "fleet"
    TITLE = "Fleet"
    ABOUT = "Watches and their health. A preview is a dry run, so looking never takes an agent's news."
    WRITES = ("create", "edit", "forget")
    BINDINGS = [
        key("enter", "fleet.preview", "Preview", "Show what is new, and mark nothing"),
        key("c", "fleet.create", "Create", "Create a watch from the server's tools"),
        key("e", "fleet.edit", "Edit", "Edit the watch"),
        key("x", "fleet.forget", "Forget", "Forget the watch and its seen ids"),
    ]

    def __init__(self, workspace: Workspace, hotkey: str):
        super().__init__(workspace, hotkey)
        self.fleet = Fleet(self.home)
        self.rows: RowList[str] = RowList(self._draw_row, self._moved)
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
        self.rows.shrink_to_rows()
        self.set_empty(not self.rows.keys)
        new, failing = sum(map(self._new, snapshot.values())), sum(bool(health(w)) for w in snapshot.values())
        self.set_counts(f"{new} new" if new else f"{failing} failing" if failing else "")
        self._moved(False)

    def tick(self) -> None:
        self.rows.redraw_if_changed()
        for watch in (self.snapshot or {}).values() if not self.problem else ():
            last = self._previews.get(watch.name)
            waited = self.home.clock() - (last.at if last else self._opened_at)
            if 0 < watch.preview_seconds <= waited and not (last and last.outcome is None):
                self._preview(watch, asked=False)

    @property
    def selected(self) -> Watch | None:
        return (self.snapshot or {}).get(self.rows.selected or "")

    def obstacle(self, action: str) -> str | None:
        needs_watch = action in ("preview", "edit", "forget") and not self.selected
        return super().obstacle(action) or ("No watch is selected." if needs_watch else None)

    def action_preview(self) -> None:
        if not (watch := self.selected):
            return
        if watch.arguments is not None or watch.problem:
            self._preview(watch, asked=True)
        elif self.home.read_only:
            self.flash("Its arguments are not on record, and this console is read-only.")
        else:
            heading = "Nodecode's state file holds no arguments. Give those that the agent uses, to preview."
            self.app.push_screen(
                watch_form(self.fleet, watch, heading, lambda saved: self._preview(saved, asked=True))
            )

    def action_create(self) -> None:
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
            self.app.push_screen(
                Choose(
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

        self.perform(Cancellable(offers), choose, without_a_list, doing="Asking the server for its tools…")

    def action_edit(self) -> None:
        if watch := self.selected:
            self.app.push_screen(watch_form(self.fleet, watch, "", self._saved))

    def action_forget(self) -> None:
        if watch := self.selected:
            question = (
                f"Forget {watch.name} and its {watch.seen:,} seen ids? Its next call records a new baseline."
            )
            self.app.push_screen(
                Confirm(question, "Forget", lambda: self.perform(lambda: self.fleet.forget(watch.name)))
            )

    def on_row_list_opened(self) -> None:
        self.action_preview()

    def _define(self, tool: str, heading: str) -> None:
        self.app.push_screen(watch_form(self.fleet, Watch("", tool), heading, self._saved))

    def _saved(self, watch: Watch) -> None:
        self.flash(f"Saved {watch.name}")
        self.reload()

    def _preview(self, watch: Watch, *, asked: bool) -> None:
        def ended(outcome: News | Refusal) -> None:
            self._previews[watch.name] = Preview(self.home.clock(), outcome)
            if asked and isinstance(outcome, News):
                self.app.push_screen(
                    Reader(f"Preview of {watch.name}", [Span(outcome.warning, "warn")], outcome.text)
                )
            elif asked and isinstance(outcome, Refusal):
                self.complain(outcome)

        self._previews[watch.name] = Preview(self.home.clock(), None)
        call = Cancellable(lambda: self.fleet.preview(Query(watch.tool or watch.name, watch=watch.name)))
        self.perform(call, ended, ended, doing=f"Calling {watch.tool}…" if asked else "", quiet=not asked)

    def _outcome(self, watch: Watch) -> News | Refusal | None:
        return self._previews[watch.name].outcome if watch.name in self._previews else None

    def _new(self, watch: Watch) -> int:
        news = self._outcome(watch)
        return len(news.items) + news.more if isinstance(news, News) else len(watch.backlog)

    def _draw_row(self, name: str, width: int) -> Line:
        watch = (self.snapshot or {})[name]
        at, new = last_activity(watch), self._new(watch)
        if watch.problem:
            return [Span(name, flex=1), Span("✗ corrupt", "bad")]
        return [
            Span(name, flex=1),
            Span(f" {watch.tool}" if watch.tool != name else "", "dim", flex=watch.tool != name),
            Span(
                " ✗ failing" if health(watch) else f" {new} new" if new else "",
                "bad" if health(watch) else "warn",
            ),
            Span(f"{watch.seen:,} seen", "dim", 11, right=True),
            Span(f"{duration(self.home.clock() - at)} ago" if at else "never", "dim", 9, right=True),
        ]

    def _moved(self, by_hand: bool) -> None:
        self.refresh_bindings()
        if not (watch := self.selected):
            return self.detail.show(*(["Nothing matches the filter."] if self.filter else EMPTY))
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
        self.detail.show(
            *lines,
            *([Span("    "), Span(str(line).removeprefix("- "), "dim")] for line in watch.recent),
            keep_scroll=not by_hand,
        )
