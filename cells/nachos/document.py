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
from cells.nachos.fences import Mark, marks

BOM_BYTES = BOM.encode()


class Markdown:
    """Immutable. Its blocks, joined in order after the BOM, are exactly `data`. The first is never an entry."""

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
        """The indexes of the blocks whose attribute has that value."""
        column = self.column(attribute)
        found = []
        position = -1
        with suppress(ValueError):
            while True:
                position = column.index(value, position + 1)
                found.append(position)
        return found

    @cached_property
    def bom(self) -> bytes:
        return BOM_BYTES if self.data.startswith(BOM_BYTES) else b""

    @cached_property
    def newline(self) -> bytes:
        """How the first line ends."""
        end = self.data.find(b"\n")
        if end > 0 and self.data[end - 1] == ord("\r"):
            return b"\r\n"
        return b"\n"

    @cached_property
    def starts(self) -> list[int]:
        """Where each block starts, and last where the text ends, not counting a BOM."""
        return list(itertools.accumulate(self.column("size"), initial=0))

    @cached_property
    def entries(self) -> list[Entry]:
        return list(itertools.compress(self.blocks, self.column("is_entry")))  # type: ignore[arg-type]

    def titled(self, key: str) -> list[Entry]:
        blocks = [self.blocks[index] for index in self.positions("slug", key)]
        return [block for block in blocks if isinstance(block, Entry)]

    def key_after(self, entry: Entry) -> str:
        """The next entry's key, then a space and how many of that title stand above it once `entry` is gone."""
        following = next(iter(self.blocks[self.blocks.index(entry) + 1 :]), None)
        if not isinstance(following, Entry):
            return ""
        namesakes = [twin for twin in self.titled(following.slug) if twin is not entry]
        return f"{following.slug} {namesakes.index(following)}"

    def named_by(self, key_after: str) -> list[int]:
        """The index of the entry that a result of `key_after` names, then those of its later namesakes."""
        key, _, above = key_after.partition(" ")
        if not above.isdecimal():
            return []
        return self.positions("slug", key)[int(above) :]

    def patched(self, start: int, end: int, raw: bytes) -> "Markdown":
        """The document with `raw` in the place of blocks `start` up to `end`."""
        data = memoryview(self.data)
        above = data[: self.starts[start] + len(self.bom)]
        below = data[self.starts[end] + len(self.bom) :]
        return self.revised(b"".join((above, raw, below)), "the entry")

    def revised(self, data: bytes, name: object) -> "Markdown":
        """The document for new bytes. Raises `DamagedFile`, with `name`, when they are not UTF-8.

        The result is what parsing afresh would give. But only the blocks around the change are parsed,
        and every other block is the same object as here, with all that has been worked out about it.
        """
        if data == self.data:
            return self
        refuse_bare_cr(data, name)
        try:
            first, parsed, resume = self._parse_change(data.removeprefix(BOM_BYTES))
        except UnicodeDecodeError:
            decode(data, name)
            raise
        revision = Markdown(data, [*self.blocks[:first], *parsed, *self.blocks[resume:]])
        if self.data:
            for attribute, column in list(self._columns.items()):
                patched = column.copy()
                patched[first:resume] = map(operator.attrgetter(attribute), parsed)
                revision._columns[attribute] = patched
        return revision

    def blocks_not_shared_with(self, other: "Markdown") -> Sequence[Block]:
        """Our blocks, less those at the start and the end that are the very objects that `other` has."""
        start, end = _common_ends(self.blocks, other.blocks)
        return self.blocks[start : len(self.blocks) - end]

    def entries_missing_from(self, other: "Markdown") -> list[Entry]:
        """Our entries that `other` does not hold with the same title, category and body."""
        ours = [block for block in self.blocks_not_shared_with(other) if isinstance(block, Entry)]
        if not ours:
            return []
        theirs = other.blocks_not_shared_with(self)
        kept = Counter(block.note for block in theirs if isinstance(block, Entry))
        missing = []
        for entry in ours:
            note = entry.note
            kept[note] -= 1
            if kept[note] < 0:
                missing.append(entry)
        return missing

    def _parse_change(self, new: bytes) -> tuple[int, list[Block], int]:
        """The new blocks, between the first index that they replace and the index at which ours resume.

        Parsing stops at the first block that lies wholly in the unchanged end of the file, starts where one
        of ours does, and is in the same category. From there on it could only give our own blocks again.
        """
        old = self.data.removeprefix(BOM_BYTES)
        same_start, same_end = _common_ends(old, new)
        first = self._first_block_affected_by(same_start)
        category = self.blocks[first - 1].category if first else None
        parsed: list[Block] = []
        for start, block in _parse(new, self.starts[first], category):
            is_past_the_change = start >= len(new) - same_end and (first or parsed)
            if is_past_the_change:
                old_start = start + len(old) - len(new)
                index = bisect.bisect_left(self.starts, old_start, 1)
                is_aligned = index < len(self.blocks) and self.starts[index] == old_start
                if is_aligned and self.blocks[index].category == block.category:
                    return first, parsed, index
            parsed.append(block)
        return first, parsed, len(self.blocks)

    def _first_block_affected_by(self, offset: int) -> int:
        """A change can unmake its block's heading, re-pair the fences of the entry above, or close any fence."""
        changed = bisect.bisect_right(self.starts, offset, hi=len(self.blocks)) - 1
        first = min([changed, *self.positions("unclosed", True)[:1]])
        first = max(first - 1, 0)
        while first and not self.blocks[first].is_entry:
            first -= 1
        return first


def refuse_bare_cr(data: bytes, name: object) -> None:
    if b"\n" not in data and b"\r" in data.rstrip():
        raise DamagedFile(f"{name} ends its lines with CR alone: save it with LF or CRLF")


def _parse(data: bytes, start: int, category: str | None) -> Iterator[tuple[int, Block]]:
    """Blocks from the heading at `start`; with no `category`, from the preamble, which may be empty."""
    kind = "preamble" if category is None else ""
    category = category or GENERAL
    unclosed = False
    end_of_text = Mark("entry", len(data))
    for next_kind, position, _ in itertools.chain(marks(data, start), [end_of_text]):
        if next_kind in ("fence", "unclosed"):
            unclosed |= next_kind == "unclosed"
            continue
        raw = data[start:position]
        raw.decode()  # bytes that are not UTF-8 must be refused now, not when the block is first shown
        if kind == "category":
            category = heading_text(raw) or GENERAL
        if kind == "entry":
            yield start, Entry(raw, category, unclosed)
        elif kind:
            yield start, Block(raw, category, unclosed)
        kind, start, unclosed = next_kind, position, False


def _common_ends(first: Sequence[object], second: Sequence[object]) -> tuple[int, int]:
    """How many bytes or blocks agree at the start, and how many more at the end."""
    shorter = min(len(first), len(second))
    start = _common_length(first, second, shorter, from_end=False)
    return start, _common_length(first, second, shorter - start, from_end=True)


def _common_length(first: Sequence[object], second: Sequence[object], limit: int, *, from_end: bool) -> int:
    """Found by comparing slices, which runs at the speed of memory. The step halves at each difference."""
    agreed = 0
    step = min(limit // 16 + 1, 1 << 16)
    while step:
        further = agreed + step
        part = slice(agreed, further)
        if from_end:
            part = slice(-further, -agreed or None)
        if further <= limit and first[part] == second[part]:
            agreed = further
        else:
            step //= 2
    return agreed
