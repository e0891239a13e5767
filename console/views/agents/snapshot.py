"""Reading what the Agents pane shows. The cost depends on the live agents, not on how many have ended."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from cells.agent import Agent, Agents
from cells.home import Home, Moment, Timeline, stamp
from console.views.agents.entries import Entry, Key, ended_entries, live_entries, trips_of

MOMENTS_SHOWN = 100


@dataclass(frozen=True)
class Ended:
    entries: dict[Key, Entry] = field(default_factory=dict)  # latest first
    words: dict[Key, str] = field(default_factory=dict)  # what the filter searches


@dataclass(frozen=True)
class Snapshot:
    live: dict[Key, Entry]
    timelines: dict[str, list[Moment]]
    ended: Ended | None  # None unless they were asked for

    def entry(self, key: Key) -> Entry:
        if key in self.live or self.ended is None:
            return self.live[key]
        return self.ended.entries[key]


class Reader:
    """Keep this object: it reads a timeline, or the ended agents, again only after a change."""

    def __init__(self, home: Home):
        self._home = home
        self._timelines: dict[str, tuple[object, list[Moment]]] = {}
        # Reading every record is slow, so it is not done with the object that the other panes wait for.
        self._archive = Agents(home)
        self._ended: tuple[set[str], Ended] | None = None

    def read(self, agents: Sequence[Agent], timelines_of: Collection[str], with_ended: bool) -> Snapshot:
        trips = trips_of(self._home, agents)
        live = {entry.key: entry for entry in live_entries(agents, trips)}
        self._timelines = {session: self._timeline(session) for session in timelines_of}
        timelines = {session: moments for session, (_, moments) in self._timelines.items()}
        if not with_ended:
            self._ended = None
            return Snapshot(live, timelines, None)
        return Snapshot(live, timelines, self._all_but({agent.id for agent in agents}))

    def _timeline(self, session: str) -> tuple[object, list[Moment]]:
        timeline = Timeline(self._home, session)
        current = stamp(timeline.path)
        known = self._timelines.get(session)
        if known and known[0] == current:
            return known
        return current, timeline.latest(MOMENTS_SHOWN)

    def _all_but(self, live: set[str]) -> Ended:
        if self._ended is None or self._ended[0] != live:
            agents = [agent for agent in self._archive.ended() if agent.id not in live]
            entries = {entry.key: entry for entry in ended_entries(agents)}
            self._ended = live, Ended(entries, {key: entry.words for key, entry in entries.items()})
        return self._ended[1]
