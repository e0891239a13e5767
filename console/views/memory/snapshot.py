"""What the Memory pane draws, worked out off the UI thread."""

import itertools
from dataclasses import dataclass
from operator import attrgetter

from cells.home import Sessions
from cells.nachos import Block, Entry, LastPrefetch, Memory, Shelf, Version, nodecode_would_drop

# A category's name, an entry, or text outside the entries.
Row = str | Block

MANY = 1000


@dataclass(frozen=True)
class Snapshot:
    shelf: Shelf
    groups: dict[str, list[Entry]]
    risks: dict[Block, str]
    overwritten: dict[str, Version]  # by key, the latest version that another program replaced
    prefetch: LastPrefetch | None
    prefetched_for: str
    whole: bool = True

    def rows(self, words: list[str]) -> list[Row]:
        """The entries that hold every word, under their categories; then any loose text."""
        rows: list[Row] = []
        for category, entries in self.groups.items():
            for word in words:
                if word not in category.casefold():
                    entries = [entry for entry in entries if word in entry.folded]
            if entries:
                rows += [category, *entries]
        loose = [block for block in self.risks if type(block) is Block]
        return [*rows, "outside entries", *loose] if loose and not words else rows


def take_snapshot(memory: Memory, previous: Snapshot | None) -> Snapshot:
    shelf, last = memory.shelf(), memory.last_prefetch()
    if previous is None and len(shelf.entries) > MANY:
        # The marks need every entry's keys, which take longer than the parse: the next load adds them.
        return Snapshot(shelf, _grouped(shelf), {}, {}, None, "", whole=False)
    if previous and previous.whole and previous.shelf is shelf:
        groups, risks = previous.groups, previous.risks
    else:
        groups, risks = _grouped(shelf), nodecode_would_drop(shelf.document)
        shelf.document.column("folded")  # here, or the filter's first key would work it out on the UI thread
    overwritten = {version.key: version for version in reversed(memory.overwritten(shelf))}
    whose = Sessions(memory.home).of([last.session])[last.session].name if last else ""
    return Snapshot(shelf, groups, risks, overwritten, last, whose)


def _grouped(shelf: Shelf) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {}
    for category, entries in itertools.groupby(shelf.entries, attrgetter("category")):
        groups.setdefault(category, []).extend(entries)
    return groups
