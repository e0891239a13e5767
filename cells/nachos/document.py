"""A store as blocks that add up to its exact bytes. No I/O."""

import bisect
import itertools
import operator
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from cells.home.disk import decode
from cells.home.errors import DamagedFile
from cells.home.jsontext import BOM
from cells.nachos.entries import GENERAL, Block, Entry, heading_text
from cells.nachos.fences import marks

_BOM = BOM.encode()


class Markdown:
    """Immutable. `revised` parses only around what changed, and keeps every other block object."""

    def __init__(self, data: bytes = b"", blocks: Sequence[Block] = (Block(b"", GENERAL, False),)):
        self.data = data
        self.blocks = blocks
        self._columns: dict[str, list[Any]] = {}

    def column(self, attribute: str) -> list[Any]:
        """That attribute of every block. A revision patches it, so scanning a large store stays cheap."""
        if attribute not in self._columns:
            self._columns[attribute] = list(map(operator.attrgetter(attribute), self.blocks))
        return self._columns[attribute]

    def positions(self, attribute: str, value: object) -> list[int]:
        found, column = [-1], self.column(attribute)
        with suppress(ValueError):
            while True:
                found.append(column.index(value, found[-1] + 1))
        return found[1:]

    @cached_property
    def bom(self) -> bytes:
        return _BOM if self.data.startswith(_BOM) else b""

    @cached_property
    def starts(self) -> list[int]:
        """Where each block starts, and last where the text ends, not counting a BOM."""
        return list(itertools.accumulate(self.column("size"), initial=0))

    @cached_property
    def entries(self) -> list[Entry]:
        return list(itertools.compress(self.blocks, self.column("is_entry")))  # type: ignore[arg-type]

    def titled(self, key: str) -> list[Entry]:
        return [
            block for index in self.positions("slug", key) if isinstance(block := self.blocks[index], Entry)
        ]

    def key_after(self, entry: Entry) -> str:
        """The next entry's key, then a space and how many of that title stand above it once `entry` is gone."""
        following = next(iter(self.blocks[self.blocks.index(entry) + 1 :]), None)
        if not isinstance(following, Entry):
            return ""
        namesakes = [twin for twin in self.titled(following.slug) if twin is not entry]
        return f"{following.slug} {namesakes.index(following)}"

    def revised(self, data: bytes, name: object) -> "Markdown":
        """The document for new bytes. Raises `DamagedFile`, with `name`, when they are not UTF-8."""
        if data == self.data:
            return self
        if b"\n" not in data and b"\r" in data.rstrip():
            raise DamagedFile(f"{name} ends its lines with CR alone: save it with LF or CRLF")
        old, new = self.data.removeprefix(_BOM), data.removeprefix(_BOM)
        same_start, same_end = _common_ends(old, new)
        # Start a block early, since the change may have unmade a heading, and at any fence it may close.
        first = max(bisect.bisect_right(self.starts, same_start, hi=len(self.blocks)) - 2, 0)
        first = min([first, *self.positions("unclosed", True)[:1]])
        parsed: list[Block] = []
        resume = len(self.blocks)
        try:
            for start, block in _parse(
                new, self.starts[first], self.blocks[first - 1].category if first else None
            ):
                if start >= len(new) - same_end and (first or parsed):
                    index = bisect.bisect_left(self.starts, start + len(old) - len(new), 1)
                    aligned = index < len(self.blocks) and self.starts[index] == start + len(old) - len(new)
                    if aligned and self.blocks[index].category == block.category:
                        resume = index
                        break
                parsed.append(block)
        except UnicodeDecodeError:
            decode(data, name)
            raise
        revision = Markdown(data, [*self.blocks[:first], *parsed, *self.blocks[resume:]])
        for attribute, column in list(self._columns.items()) if self.data else ():
            revision._columns[attribute] = patched = column.copy()
            patched[first:resume] = map(operator.attrgetter(attribute), parsed)
        return revision

    def entries_missing_from(self, other: "Markdown") -> list[Entry]:
        """Our entries that `other` does not hold with the same title, category and body."""
        start, end = _common_ends(self.blocks, other.blocks)
        ours, theirs = (doc.blocks[start : len(doc.blocks) - end] for doc in (self, other))
        kept = Counter(block.note for block in theirs if isinstance(block, Entry))
        missing = []
        for entry in (block for block in ours if isinstance(block, Entry)):
            note = entry.note
            kept[note] -= 1
            if kept[note] < 0:
                missing.append(entry)
        return missing


def _parse(data: bytes, start: int, category: str | None) -> Iterator[tuple[int, Block]]:
    """Blocks from the heading at `start`; with no `category`, from the preamble, which may be empty."""
    kind = "preamble" if category is None else ""
    category, unclosed = category or GENERAL, False
    headings = itertools.chain(marks(data, start), [("end", len(data), 0)])
    for next_kind, position, _ in headings:
        if next_kind in ("fence", "unclosed"):
            unclosed |= next_kind == "unclosed"
            continue
        if kind:
            raw = data[start:position]
            raw.decode()
            if kind == "category":
                category = heading_text(raw) or GENERAL
            yield start, (Entry if kind == "entry" else Block)(raw, category, unclosed)
        kind, start, unclosed = next_kind, position, False


def _common_ends(first: Sequence[object], second: Sequence[object]) -> tuple[int, int]:
    """How many bytes or blocks agree at the start, and how many more at the end."""
    shorter = min(len(first), len(second))
    start = _common_length(first, second, shorter, from_end=False)
    return start, _common_length(first, second, shorter - start, from_end=True)


def _common_length(first: Sequence[object], second: Sequence[object], limit: int, *, from_end: bool) -> int:
    """Found by comparing slices, which runs at the speed of memory."""
    agreed, step = 0, min(limit // 16 + 1, 1 << 16)
    while step:
        low, high = agreed, agreed + step
        part = slice(-high, -low or None) if from_end else slice(low, high)
        if high <= limit and first[part] == second[part]:
            agreed = high
        else:
            step >>= 1
    return agreed
