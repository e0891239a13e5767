"""What a session is told of the memory: the manifest, and the entries that match its prompt."""

import functools
from collections.abc import Callable, Sequence

from cells.agent.indexing import INDEXED_AT_A_PROMPT, index_in_background
from cells.agent.told import Told
from cells.home import Home
from cells.home.sessions import SessionRecord, Sessions
from cells.home.text import cache_key
from cells.nachos import Entry, Memory, NotIndexed, Shelf

# Gives a piece of text of at most so many bytes.
Part = Callable[[int], str]


class Briefing:
    """For one session, or its subagent `agent`. Nothing counts as told until `delivered` is called."""

    def __init__(self, home: Home, agent: str, cap: int):
        self.record = SessionRecord("")  # the session keeps this fresh
        self._home, self._agent, self._cap = home, agent, cap
        self._everything = _memory_of(home)
        self._manifest_told = ""
        self._entries_told: Sequence[str] = ()

    def at_prompt(self, text: str) -> list[Part]:
        """The relevant entries that the model does not have yet, then the manifest."""
        memory = self._memory
        shelf = memory.shelf()
        inlined: list[Entry] = []

        def prefetch(room: int) -> str:
            told = self._told.fingerprints()
            try:
                found = memory.prefetch(text, self.record.id, room, told, shelf, INDEXED_AT_A_PROMPT)
            except NotIndexed:
                index_in_background(self._home, self.record.id)
                return ""
            self._entries_told = found.fingerprints
            inlined.extend(found.inlined)
            return found.text

        return [prefetch, lambda room: self._manifest(memory, shelf, room, inlined)]

    def manifest(self, room: int) -> str:
        """The manifest, unless the session has this one already."""
        memory = self._memory
        shelf = memory.shelf()
        # A session is starting, so the index can be ready for its prompt.
        if shelf.size > INDEXED_AT_A_PROMPT:
            index_in_background(self._home, self.record.id)
        return self._manifest(memory, shelf, room, ())

    def _manifest(self, memory: Memory, shelf: Shelf, room: int, marked: Sequence[Entry]) -> str:
        if self._agent:
            return ""
        whole = memory.manifest(shelf=shelf).encode()
        key = cache_key(whole)
        if key == self.record.manifest:
            return ""
        # If answers left no room for the manifest, send it with the next prompt.
        if room > self._cap // 2 or len(whole) + 2 * len(marked) <= room:
            self._manifest_told = key
        return memory.manifest(marked, room, shelf)

    def delivered(self) -> None:
        """The text has reached the client."""
        if self._entries_told:
            self._told.add(self._entries_told)
            self._entries_told = ()
        if self._manifest_told:
            Sessions(self._home).record(self.record.id, manifest=self._manifest_told)
            self._manifest_told = ""

    def forget(self) -> None:
        """The model's context is new, after a start or a compaction."""
        if not self._agent:
            self.record = Sessions(self._home).record(self.record.id, manifest="")
        self._told.clear()

    @property
    def _told(self) -> Told:
        return Told(self._home, self.record.id, self._agent)

    @property
    def _memory(self) -> Memory:
        return self._everything.within(self.record.project).for_session(self.record.id)


@functools.lru_cache(maxsize=4)
def _memory_of(home: Home) -> Memory:
    """All the sessions of a process share one parse of the store, however large that is."""
    return Memory(home)
