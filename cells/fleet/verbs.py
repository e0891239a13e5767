"""Everything that can be done with watches. What calls a server is async, and so can be cancelled."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from cells.fleet import access
from cells.fleet.answers import Items
from cells.fleet.news import News, compare
from cells.fleet.offers import Offer, offer_named
from cells.fleet.register import Register
from cells.fleet.settings import FleetDeadline
from cells.fleet.store import LOCK
from cells.fleet.watches import Query, Watch
from cells.home import BadConfig, Busy, Refusal, ServiceError
from cells.home.locks import locked
from cells.home.settings import load_settings
from cells.home.threads import in_thread

if TYPE_CHECKING:
    from cells.fleet.reading import Sample
    from cells.fleet.server import Server

RECENT_LINES = 20


class Fleet(Register):
    async def tools(self, watch: Watch) -> list[Offer]:
        """What the watch's server offers."""
        server = await in_thread(self._server, watch)
        return await server.tools()

    async def check(self, draft: Watch) -> list[str]:
        """Refuse a tool that the server does not have. Anything else that is amiss comes back as a warning."""
        try:
            offers = await self.tools(draft)
        except (ServiceError, BadConfig) as refusal:
            return [f"its tool could not be checked: {refusal}"]
        return offer_named(draft.tool, offers).warnings(draft.arguments or {})

    async def sample(self, draft: Watch) -> "Sample":
        """Call the draft's tool once, to show its answer and how to read it. Records nothing."""
        from cells.fleet.reading import sample_of

        server = await in_thread(self._server, draft)
        answer = await server.read(draft.tool, draft.arguments or {}, trusted=False)
        return await in_thread(sample_of, draft, answer, server)

    async def preview(self, query: Query) -> News:
        """A dry run: what `news` would answer. Records nothing."""
        watch, seen = await in_thread(self._asked, query)
        news, _ = compare(watch, await self._read(watch), seen)
        return replace(news, dry_run=True)

    async def news(self, query: Query, hand_over: Callable[[News], object] | None = None) -> News:
        """Report what is new, and mark just that as seen, once `hand_over` has taken it without raising."""
        items = await self.fetch(query)
        return await in_thread(self._report, query, items, hand_over)

    async def fetch(self, query: Query) -> Items:
        """Call the watch's tool. A failure is noted on the watch, and marks nothing."""
        self.home.require_writable()
        watch, _ = await in_thread(self._asked, query)
        try:
            return await self._read(watch)
        except Refusal as refusal:
            await in_thread(self._note_failure, watch.name, refusal)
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

    def _asked(self, query: Query) -> tuple[Watch, list[str] | None]:
        """The watch and its seen ids. A corrupt file is refused before anything is sent."""
        watch = self.store.get(query.name).asked(query)
        return watch, self.store.seen(watch.name)

    def _server(self, watch: Watch) -> "Server":
        from cells.fleet.server import Server

        definition = access.ready_definition(self.home, watch, self.settings)
        return Server(definition, load_settings(self.home, FleetDeadline).fleet_timeout_seconds)

    async def _read(self, watch: Watch) -> Items:
        from cells.fleet.reading import read_items

        server = await in_thread(self._server, watch)
        answer = await server.read(watch.tool, watch.arguments or {}, trusted=watch.trusted)
        return await in_thread(read_items, watch, answer, server)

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
