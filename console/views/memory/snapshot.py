"""What the Memory pane draws of the store, worked out off the UI thread."""

import itertools
from dataclasses import dataclass, field, replace
from operator import attrgetter

from cells.agent import CONTEXT_BYTES
from cells.home import Sessions
from cells.nachos import (
    Block,
    Entry,
    LastPrefetch,
    Memory,
    Shelf,
    Version,
    nodecode_uses,
    nodecode_would_drop,
)
from console.views.memory.notes import NoteRow, Notes, SourceRow, matching

# A heading, an entry or text outside the entries, text that was dropped, a source, or one of its notes.
Row = str | Block | Version | SourceRow | NoteRow

MANY = 1000


@dataclass(frozen=True)
class Snapshot:
    shelf: Shelf
    groups: dict[str, list[Entry]]
    whole: bool = False  # else the members below are still to be worked out
    outgrown: list[str] = field(default_factory=list)
    has_nodecode: bool = False
    risks: dict[Block, str] = field(default_factory=dict)
    dropped: list[Version] = field(default_factory=list)
    overwritten: dict[str, Version] = field(default_factory=dict)  # by key, the latest that was replaced
    prefetch: LastPrefetch | None = None
    prefetched_for: str = ""
    notes: Notes = field(default_factory=dict)

    def rows(self, words: list[str]) -> list[Row]:
        """What holds every word: the store's entries by category, what Nodecode cannot read, then the notes."""
        rows: list[Row] = []
        for category, entries in self.groups.items():
            for word in words:
                if word not in category.casefold():
                    entries = [entry for entry in entries if word in entry.folded]
            if entries:
                rows += [category, *entries]
        loose = [block for block in self.risks if type(block) is Block]
        if loose and not words:
            rows += ["outside entries", *loose]
        dropped = [old for old in self.dropped if all(word in old.source.casefold() for word in words)]
        if dropped:
            rows += ["dropped by Nodecode", *dropped]
        return rows + matching(self.notes, words)


def take_snapshot(memory: Memory, previous: Snapshot | None) -> Snapshot:
    """The store as it is now, with no notes."""
    shelf = memory.shelf()
    if previous is None and len(shelf.entries) > MANY:
        # The marks need every entry's keys, which take longer than the parse: the next load adds them.
        return Snapshot(shelf, _grouped(shelf))
    has_nodecode = nodecode_uses(memory.home)
    snapshot = previous
    if not (
        snapshot and snapshot.whole and snapshot.shelf is shelf and snapshot.has_nodecode == has_nodecode
    ):
        snapshot = _of_shelf(memory, shelf, has_nodecode)
    dropped = []
    if has_nodecode:
        dropped = memory.dropped(shelf)
    overwritten = {version.key: version for version in reversed(memory.overwritten(shelf))}
    last = memory.last_prefetch()
    whose = ""
    if last:
        whose = Sessions(memory.home).known(last.session).name
    return replace(snapshot, dropped=dropped, overwritten=overwritten, prefetch=last, prefetched_for=whose)


def _of_shelf(memory: Memory, shelf: Shelf, has_nodecode: bool) -> Snapshot:
    """What changes only when the store does."""
    shelf.document.column("folded")  # here, or the filter's first key would work it out on the UI thread
    risks = {}
    if has_nodecode:
        risks = nodecode_would_drop(shelf.document)
    outgrown = memory.outgrown(CONTEXT_BYTES, shelf)
    return Snapshot(shelf, _grouped(shelf), True, outgrown, has_nodecode, risks)


def _grouped(shelf: Shelf) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {}
    for category, entries in itertools.groupby(shelf.entries, attrgetter("category")):
        groups.setdefault(category, []).extend(entries)
    return groups
