"""Everything that can be done with watches. What calls a server is async, and so can be cancelled."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cells.fleet import access
from cells.fleet.answers import Items
from cells.fleet.news import News, compare
from cells.fleet.offers import Offer, offer_named
from cells.fleet.reading import Sample, read_items, sample_of
from cells.fleet.settings import FleetDeadline, FleetSettings
from cells.fleet.store import LOCK, WatchStore
from cells.fleet.watches import Query, Watch, checked, watch_name, with_access
from cells.home import BadConfig, Busy, Conflict, Home, NotFound, Refusal, ServiceError
from cells.home.locks import locked
from cells.home.settings import active_settings, load_settings

if TYPE_CHECKING:
    from cells.fleet.server import Server

RECENT_LINES = 20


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
        """A watch whose call is on record."""
        watch = self.store.get(watch_name(name))
        if not watch.tool:
            raise NotFound(f"there is no watch {watch.name}: define it with celldeck fleet add")
        if watch.arguments is None:
            raise Conflict(
                f"only Nodecode's state file knows {watch.name}, and it holds no arguments: give them with "
                f"celldeck fleet add {watch.name} {watch.tool} --arguments '{{}}'"
            )
        return watch

    def token_variables(self) -> list[str]:
        """The variables that the configured server and the confirmed watches read."""
        settings = self.settings
        names = {settings.token_env} - {""}
        for watch in self.watches():
            if watch.trusted:
                names |= access.needed_variables(watch, settings)
        return sorted(names)

    def needed_variables(self, watch: Watch) -> list[str]:
        return sorted(access.needed_variables(watch, self.settings))

    def describe(self, watch: Watch) -> list[tuple[str, str]]:
        """What the watch runs, or sends where, as labelled lines for the operator to confirm."""
        return access.describe(self.home, watch, self.settings)

    def add(self, query: Query, **given: Any) -> Watch:
        """Define or adjust a watch, as the operator. `given` is as for `with_access`."""
        return self.confirm(self.draft(query, **given))

    def draft(self, query: Query, **given: Any) -> Watch:
        """The watch that `add` would store. It inherits no server or token that the operator has not confirmed."""
        self._require_operator()
        known = self.store.get(query.name)
        if known.is_held:
            known = _without_unconfirmed_access(known, given)
        if self.store.seen(known.name) is not None:
            known.check_same_items(query)  # until its baseline, a watch can be corrected freely
        watch = checked(with_access(known.redefined(query), **given))
        if known.seen and known.arguments is not None and _has_moved(known, watch):
            raise Conflict(f"the ids that {watch.name} has seen are another server's: forget it first")
        return replace(watch, added=True, unconfirmed="")

    def draft_server(self, **given: Any) -> Watch:
        """A watch with no name or tool, for asking a server what it offers."""
        watch = with_access(Watch(""), **given)
        if watch.has_own_access:
            self._require_operator()
        return watch

    def confirm(self, shown: Watch) -> Watch:
        """Store the watch as the operator's. It is stored as it was shown, whatever the home says by now."""
        self._require_operator()
        if shown.source and not shown.definition:
            raise NotFound(
                f"the server of {shown.name} is not on record for this user and home: "
                "add the watch again, with --stdio or --from"
            )
        with locked(self.home, LOCK):
            latest = self.store.get(shown.name)
            watch = replace(shown, added=True, unconfirmed="", backlog=latest.backlog, recent=latest.recent)
            self.store.grants.give(watch)
            return self.store.save(watch, error="")

    def forget(self, name: str) -> None:
        with locked(self.home, LOCK):
            if not self.store.remove(watch_name(name)):
                raise NotFound(f"there is no watch {watch_name(name)}: see celldeck fleet list")

    async def tools(self, watch: Watch) -> list[Offer]:
        """What the watch's server offers."""
        server = await asyncio.to_thread(self._server, watch)
        return await server.tools()

    async def check(self, draft: Watch) -> list[str]:
        """Refuse a tool that the server does not have. Anything else that is amiss comes back as a warning."""
        try:
            offers = await self.tools(draft)
        except (ServiceError, BadConfig) as refusal:
            return [f"its tool could not be checked: {refusal}"]
        return offer_named(draft.tool, offers).warnings(draft.arguments or {})

    async def sample(self, draft: Watch) -> Sample:
        """Call the draft's tool once, to show its answer and how to read it. Records nothing."""
        server = await asyncio.to_thread(self._server, draft)
        answer = await server.read(draft.tool, draft.arguments or {}, trusted=False)
        return await asyncio.to_thread(sample_of, draft, answer, server)

    async def preview(self, query: Query) -> News:
        """A dry run: what `news` would answer. Records nothing."""
        watch, seen = await asyncio.to_thread(self._asked, query)
        news, _ = compare(watch, await self._read(watch), seen)
        return replace(news, dry_run=True)

    async def news(self, query: Query, hand_over: Callable[[News], object] | None = None) -> News:
        """Report what is new, and mark just that as seen, once `hand_over` has taken it without raising."""
        items = await self.fetch(query)
        return await asyncio.to_thread(self._report, query, items, hand_over)

    async def fetch(self, query: Query) -> Items:
        """Call the watch's tool. A failure is noted on the watch, and marks nothing."""
        self.home.require_writable()
        watch, _ = await asyncio.to_thread(self._asked, query)
        try:
            return await self._read(watch)
        except Refusal as refusal:
            await asyncio.to_thread(self._note_failure, watch.name, refusal)
            raise

    def collect(self, query: Query, items: Items) -> News:
        """Record the baseline, or keep what is new until it is reported, even if the tool drops it."""
        with locked(self.home, LOCK):
            known = self.store.get(query.name)
            watch = known.asked(query)
            news, backlog = compare(watch, items, self.store.seen(watch.name))
            # A passing caller does not change how the operator's own watch reports.
            kept = known if known.added else watch
            self.store.save(kept, checked_at=int(self.home.clock()), error="", warning="", backlog=backlog)
            if news.baseline is not None:
                self.store.mark_seen(watch, items, items, self.settings.max_seen)
            return news

    def mark_reported(self, news: News, items: Items) -> None:
        if not news.items:
            return
        with locked(self.home, LOCK):
            watch = self.store.get(news.watch)
            if not watch.tool:  # it was forgotten meanwhile
                return
            self.store.mark_seen(watch, news.items, items, self.settings.max_seen)
            backlog = {name: line for name, line in watch.backlog.items() if name not in news.items}
            recent = (*news.items.values(), *watch.recent)[:RECENT_LINES]
            self.store.save(watch, backlog=backlog, recent=recent, failures=0, failure="", retry_at=0)

    def _require_operator(self) -> None:
        from cells.home import require_operator  # `status` has no use for what this imports

        require_operator(self.home)

    def _asked(self, query: Query) -> tuple[Watch, list[str] | None]:
        """The watch and its seen ids. A corrupt file is refused before anything is sent."""
        watch = self.store.get(query.name).asked(query)
        return watch, self.store.seen(watch.name)

    def _server(self, watch: Watch) -> "Server":
        from cells.fleet.server import Server

        definition = access.ready_definition(self.home, watch, self.settings)
        return Server(definition, load_settings(self.home, FleetDeadline).fleet_timeout_seconds)

    async def _read(self, watch: Watch) -> Items:
        server = await asyncio.to_thread(self._server, watch)
        answer = await server.read(watch.tool, watch.arguments or {}, trusted=watch.trusted)
        return await asyncio.to_thread(read_items, watch, answer, server)

    def _report(self, query: Query, items: Items, hand_over: Callable[[News], object] | None) -> News:
        with locked(self.home, LOCK):
            try:
                with locked(self.home, f"run-{query.name}", wait=0):
                    news = self.collect(query, items)
            except Busy:
                news = News(
                    query.name, {}, warning=f"a job is handling the new items of {query.name} right now"
                )
            if hand_over:
                hand_over(news)
            self.mark_reported(news, items)
        return news

    def _note_failure(self, name: str, refusal: Refusal) -> None:
        with suppress(Refusal), locked(self.home, LOCK):
            known = self.store.get(name)
            if known.tool:
                self.store.save(known, checked_at=int(self.home.clock()), error=str(refusal))


def _without_unconfirmed_access(known: Watch, given: dict[str, Any]) -> Watch:
    """An unconfirmed server can be replaced, but adjusting the watch must not confirm it unseen."""
    if not (given.get("server") or given.get("definition")):
        raise Conflict(f"{known.unconfirmed}: first run celldeck fleet confirm {known.name}")
    return replace(known, token_env="", token_file="", preview_seconds=0)


def _has_moved(known: Watch, watch: Watch) -> bool:
    """A program's command line may change, as for a new version, and its items stay the same."""
    return (known.server, known.source) != (watch.server, watch.source)
