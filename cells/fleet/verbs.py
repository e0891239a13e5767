"""Everything that can be done with watches. What calls a server is async, and so can be cancelled."""

import itertools
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cells.fleet.items import Found, find_items, item_line
from cells.fleet.news import News
from cells.fleet.settings import FleetDeadline, FleetSettings
from cells.fleet.store import LOCK, WatchStore
from cells.fleet.watches import Query, Watch, checked, watch_name
from cells.home import BadConfig, Busy, Conflict, Home, NotFound, Refusal, ServiceError
from cells.home.locks import locked
from cells.home.secrets import read_token
from cells.home.settings import active_settings, load_settings

if TYPE_CHECKING:
    from cells.fleet.server import Server

RECENT_LINES = 20
MOST_BACKLOG = 10_000


class Fleet:
    def __init__(self, home: Home):
        self.home = home
        self._stores: dict[Path, WatchStore] = {}

    @property
    def settings(self) -> FleetSettings:
        return active_settings(self.home, FleetSettings)

    @property
    def store(self) -> WatchStore:
        folder = self.home.resolve(self.settings.state_dir)
        if folder not in self._stores:
            self._stores = {folder: WatchStore(self.home, folder)}
        return self._stores[folder]

    def watches(self) -> list[Watch]:
        return self.store.all()

    def watch(self, name: str) -> Watch:
        """A watch that can be called as it is."""
        watch = self.store.get(watch_name(name))
        if not watch.tool:
            raise NotFound(f"there is no watch {watch.name}: define it with celldeck fleet add")
        if watch.arguments is None:
            raise Conflict(
                f"only Nodecode's state file knows {watch.name}, and it holds no arguments: give them with "
                f"celldeck fleet add {watch.name} {watch.tool} --arguments '{{}}'"
            )
        return watch

    def add(self, query: Query, **operators: Any) -> Watch:
        """Define or adjust a watch, as the operator: with `server`, `token_env`, `token_file`, `preview_seconds`."""
        with locked(self.home, LOCK):
            known = self.store.get(query.name)
            watch = checked(replace(known.asked(query), added=True, **operators))
            if known.arguments is not None and known.seen and watch.server != known.server:
                raise Conflict(f"the ids that {watch.name} has seen are another server's: forget it first")
            return self.store.save(watch)

    def forget(self, name: str) -> None:
        with locked(self.home, LOCK):
            if not self.store.remove(watch_name(name)):
                raise NotFound(f"there is no watch {watch_name(name)}: see celldeck fleet list")

    async def preview(self, query: Query) -> News:
        """A dry run: what `news` would answer. Records nothing."""
        watch = self.store.get(query.name).asked(query)
        self.store.seen(watch.name)  # a corrupt file is refused before anything is sent
        return replace(self._compare(watch, await self._read(watch))[0], dry_run=True)

    async def news(self, query: Query, hand_over: Callable[[News], object] | None = None) -> News:
        """Report what is new, and mark just that as seen, once `hand_over` has taken it without raising."""
        found = await self.fetch(query)
        with locked(self.home, LOCK):
            try:
                with locked(self.home, f"run-{query.name}", wait=0):
                    news = self.collect(query, found)
            except Busy:
                news = News(
                    query.name, {}, warning=f"a job is handling the new items of {query.name} right now"
                )
            if hand_over:
                hand_over(news)
            self.mark_reported(news, found)
        return news

    async def fetch(self, query: Query) -> Found:
        """Call the watch's tool. A failure is noted on the watch, and marks nothing."""
        self.home.require_writable()
        watch = self.store.get(query.name).asked(query)
        self.store.seen(watch.name)
        try:
            return await self._read(watch)
        except Refusal as refusal:
            with suppress(Refusal), locked(self.home, LOCK):
                if (known := self.store.get(watch.name)).tool:
                    self.store.save(known, checked_at=int(self.home.clock()), error=str(refusal))
            raise

    def collect(self, query: Query, found: Found) -> News:
        """Record the baseline, or keep what is new until it is reported, even if the tool drops it."""
        with locked(self.home, LOCK):
            known = self.store.get(query.name)
            watch = known.asked(query)
            news, backlog = self._compare(watch, found)
            # A passing caller does not change how the operator's own watch reports.
            kept = known if known.added else watch
            self.store.save(
                kept,
                checked_at=int(self.home.clock()),
                error="",
                backlog=backlog,
                warning=news.warning if found.strays else "",
            )
            if news.baseline is not None:
                self.store.mark_seen(watch, found.items, found.items, self.settings.max_seen)
            return news

    def mark_reported(self, news: News, found: Found) -> None:
        with locked(self.home, LOCK):
            if news.items and (watch := self.store.get(news.watch)).tool:
                self.store.mark_seen(watch, news.items, found.items, self.settings.max_seen)
                backlog = {name: line for name, line in watch.backlog.items() if name not in news.items}
                recent = (*news.items.values(), *watch.recent)[:RECENT_LINES]
                self.store.save(watch, backlog=backlog, recent=recent, failures=0, failure="", retry_at=0)

    def token_variable(self, watch: Watch) -> str:
        """A watch with its own server never gets the configured server's token."""
        return watch.token_env or ("" if watch.server or watch.token_file else self.settings.token_env)

    def server(self, watch: Watch) -> "Server":
        settings = self.settings
        if not (url := watch.server or settings.server_url):
            raise BadConfig("no MCP server is set: celldeck config set fleet-policy.server_url URL")
        token = ""
        if watch.token_file:
            token = read_token(self.home.resolve(watch.token_file))
        elif (variable := self.token_variable(watch)) and not (token := os.environ.get(variable, "").strip()):
            raise BadConfig(f"the token's variable {variable} is not set here: set it, or use a token file")
        from cells.fleet.server import Server

        return Server(url, token, load_settings(self.home, FleetDeadline).fleet_timeout_seconds)

    async def _read(self, watch: Watch) -> Found:
        server = self.server(watch)
        answer = await server.read(watch.tool, watch.arguments or {}, trusted=watch.added)
        try:
            return find_items(answer, watch.id_field)
        except ServiceError as failure:
            raise ServiceError(server.shown(str(failure))) from None

    def _compare(self, watch: Watch, found: Found) -> tuple[News, dict[str, str]]:
        """The news, and every line that is not reported yet."""
        stored = self.store.seen(watch.name)
        warning = ""
        if not found.items and (found.strays or stored is None):
            warning = (
                f"the answer has no object with the id field {watch.id_field!r}: that field may be wrong"
            )
        if stored is None:
            return News(watch.name, {}, baseline=len(found.items), warning=warning), {}
        seen = set(stored)
        unseen = [name for name in {**watch.backlog, **found.items} if name not in seen]
        lines = {
            name: item_line(name, found.items[name], watch.show_fields)
            if name in found.items
            else watch.backlog[name]
            for name in unseen[: max(MOST_BACKLOG, watch.max_new)]
        }
        due = dict(itertools.islice(lines.items(), watch.max_new))
        return News(watch.name, due, len(unseen) - len(due), warning=warning), lines
