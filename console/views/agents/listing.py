"""The live agents, with those that need the operator first, above the detail of one."""

import time
from collections.abc import Collection, Sequence
from pathlib import Path

from cells.governor import Governor
from cells.home import Timeline
from console.views.agents.detail import detail_of
from console.views.agents.entries import Entry, Key
from console.views.agents.rows import Columns, row_of
from console.views.agents.snapshot import Reader, Snapshot
from console.views.face import Face
from console.views.lines import Line, Span, plain_text
from console.views.view import View
from console.views.workspace import Workspace

ENDED_HEADING: Key = ("", "")
# Rows keep their order for this long after the operator has moved among them.
STILL_SECONDS = 2.0
# The first agents' timelines are read before they are selected, so that they show at once.
READ_AHEAD = 10


class AgentList(View[Snapshot, Key]):
    """The rows and the detail. `AgentsView` adds the actions."""

    FOLLOWS_AGENTS = True

    def __init__(self, workspace: Workspace, face: Face):
        super().__init__(workspace, face)
        self.shows_ended = False
        self.detail_width = 80
        self._reader = Reader(self.home)
        self._accompanied = ""
        self._columns = Columns()
        self._touched_at: float | None = None
        self._is_out_of_order = False
        self._detail: tuple[object, Sequence[Line]] = (None, ())

    def sources(self) -> Collection[Path]:
        """The agents themselves are polled. Each trip that starts or ends adds a line to the report."""
        paths = {Governor(self.home).report_path}
        if self.snapshot:
            paths.update(Timeline(self.home, session).path for session in self.snapshot.timelines)
        return paths

    def load(self) -> Snapshot:
        with self.workspace.agents() as shared:
            agents = shared.live()
        wanted = {agent.id for agent in agents[:READ_AHEAD] if agent.record.pid}
        selected = self.rows.selected
        if selected:
            wanted.add(selected[0])
        return self._reader.read(agents, wanted, self.shows_ended or bool(self.filter))

    def show(self, snapshot: Snapshot, previous: Snapshot | None) -> None:
        matching = self._matching_live(snapshot)
        keys = matching
        if previous is not snapshot and self._is_in_use():
            keys = _in_order_of(self.rows.keys, matching)
        self._is_out_of_order = keys != matching
        ended = self._matching_ended(snapshot)
        self._columns = Columns.of(map(snapshot.entry, keys + ended[:100]))
        if ended:
            keys = [*keys, ENDED_HEADING, *ended]
        self.rows.show(keys, select=self._unchosen_selection(keys))
        if previous is None:
            self.guard.resume()

    def tick(self) -> None:
        if any(entry.trip for entry in self.loaded.live.values()):  # a trip can be reset with no line
            self.face.reload()
        if self._is_out_of_order and not self._is_in_use():
            self.show(self.loaded, self.loaded)

    def set_filter(self, text: str) -> None:
        super().set_filter(text)
        if self.snapshot is None or bool(self.filter) != bool(self.snapshot.ended):
            self.face.reload()

    def moved(self, by_hand: bool) -> None:
        if by_hand:
            self._touched_at = time.monotonic()
            self.guard.resume()
        else:
            self.guard.pause()
        selected = self.rows.selected
        if selected and selected[0] not in self.loaded.timelines:
            self.face.reload()

    def is_selectable(self, key: Key) -> bool:
        return key != ENDED_HEADING

    def identify(self, key: Key) -> str:
        return " ".join(key).strip()

    def select_session(self, session: str) -> bool:
        return self.select_named(session)

    def accompany(self, session: str) -> None:
        if session != self._accompanied:
            self._accompanied = session
            self.rows.show(self.rows.keys, select=self._unchosen_selection(self.rows.keys))

    def row(self, key: Key, width: int) -> Line:
        if key == ENDED_HEADING:
            return [Span("Ended", "dim", flex=1)]
        return row_of(self.loaded.entry(key), self._columns, self.home.clock(), width)

    def detail(self, key: Key) -> Sequence[Line]:
        """This is asked for every second, so it is worked out again only when it may differ."""
        now = self.home.clock()
        entry, timeline = self.loaded.entry(key), self.loaded.timelines.get(key[0], [])
        inputs = (entry, timeline, self.detail_width, now // 900)
        if inputs != self._detail[0]:
            self._detail = inputs, detail_of(entry, timeline, now, self.detail_width)
        return self._detail[1]

    def whole_detail(self, entry: Entry) -> list[Line]:
        return detail_of(entry, self.loaded.timelines.get(entry.agent.id, []), self.home.clock())

    def copy_text(self) -> str:
        if self.selected is None:
            return ""
        return plain_text(self.whole_detail(self.selected))

    def title_suffix(self) -> str:
        count = sum(not subagent for _, subagent in self.loaded.live)
        if not count:
            return ""
        return f"· {count}"

    @property
    def selected(self) -> Entry | None:
        if self.rows.selected is None:
            return None
        return self.loaded.entry(self.rows.selected)

    def _is_in_use(self) -> bool:
        return self._touched_at is not None and time.monotonic() - self._touched_at < STILL_SECONDS

    def _unchosen_selection(self, keys: Sequence[Key]) -> Key | None:
        """The detail is that of the agent whose wait is in sight. Failing that, it is the most urgent one's,
        until the operator has chosen another.
        """
        if not keys or self.face.is_focused or self.face.is_editing:
            return None
        if (self._accompanied, "") in keys:
            return self._accompanied, ""
        if self._touched_at is None:
            return keys[0]
        return None

    def _matching_live(self, snapshot: Snapshot) -> list[Key]:
        """An agent and its subagents pass the filter together."""
        if not self.filter:
            return list(snapshot.live)
        sessions = {session for (session, _), entry in snapshot.live.items() if self.matches(entry.words)}
        return [key for key in snapshot.live if key[0] in sessions]

    def _matching_ended(self, snapshot: Snapshot) -> list[Key]:
        if snapshot.ended is None or not (self.shows_ended or self.filter):
            return []
        if not self.filter:
            return list(snapshot.ended.entries)
        return [key for key, words in snapshot.ended.words.items() if self.matches(words)]


def _in_order_of(shown: Sequence[Key], keys: list[Key]) -> list[Key]:
    """The keys, with agents in the order in which they are shown, and new ones last."""
    places = {session: place for place, (session, _) in enumerate(shown)}
    return sorted(keys, key=lambda key: places.get(key[0], len(shown)))
