"""The console's dry runs: those that the operator asks for, and those at a watch's interval."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from cells.fleet import Fleet, News, Query, Watch
from cells.home import Refusal
from console.views.face import Face
from console.views.work import Cancellable


class Preview(NamedTuple):
    at: float
    outcome: News | Refusal | None  # None while it runs


class Previews:
    def __init__(self, fleet: Fleet, face: Face):
        self._fleet = fleet
        self._face = face
        self._clock = fleet.home.clock
        self._opened_at = self._clock()
        self._latest: dict[str, Preview] = {}

    def show(self, watch: Watch) -> None:
        def read(news: News) -> None:
            self._keep(watch, news)
            self._face.read(f"Preview of {watch.name}", news.text)

        def complain(refusal: Refusal) -> None:
            self._keep(watch, refusal)
            self._face.complain(refusal)

        self._face.perform(self._begin(watch), read, complain, doing=f"Calling {watch.tool}…")

    def start_due(self, watches: Iterable[Watch]) -> None:
        for watch in filter(self._is_due, watches):
            keep = partial(self._keep, watch)
            self._face.perform(self._begin(watch), keep, keep, quiet=True)

    def outcome(self, watch: Watch) -> News | Refusal | None:
        if watch.name not in self._latest:
            return None
        return self._latest[watch.name].outcome

    def count_new(self, watch: Watch) -> int:
        news = self.outcome(watch)
        if isinstance(news, News):
            return len(news.items) + news.more
        return len(watch.backlog)

    def drop(self, name: str) -> None:
        self._latest.pop(name, None)

    def drop_outdated(self, before: dict[str, Watch], now: dict[str, Watch]) -> None:
        """A preview no longer holds once an agent has taken the watch's news, or the watch is confirmed."""
        for name, watch in before.items():
            if name not in now or _version(watch) != _version(now[name]):
                self.drop(name)

    def _is_due(self, watch: Watch) -> bool:
        if not (watch.trusted and watch.preview_seconds):
            return False
        last = self._latest.get(watch.name)
        if last is None:
            return self._clock() - self._opened_at >= watch.preview_seconds
        return last.outcome is not None and self._clock() - last.at >= watch.preview_seconds

    def _begin(self, watch: Watch) -> Cancellable[News]:
        self._keep(watch, None)
        return Cancellable(lambda: self._fleet.preview(Query(watch.tool or watch.name, watch=watch.name)))

    def _keep(self, watch: Watch, outcome: News | Refusal | None) -> None:
        self._latest[watch.name] = Preview(self._clock(), outcome)


def _version(watch: Watch) -> tuple[int, str, str]:
    return watch.seen, watch.updated_at, watch.unconfirmed
