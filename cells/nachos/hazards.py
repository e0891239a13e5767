"""What Nodecode's next write would drop, because its reader is simpler than real files."""

import os
import re
from collections.abc import Iterator

from cells.home import Home
from cells.nachos.document import Markdown
from cells.nachos.entries import Block, Entry, opens_with_heading

LOOSE = "Nodecode's next write would drop this: it keeps no text outside entries."
FENCED = (
    "Nodecode's next write would cut this entry at the # line in its code fence. "
    "Saving it here indents the fence, which prevents that."
)
ODD_HEADING = "Nodecode may not take this for a heading, because of its spacing or a BOM, and so lose it."
EMPTY = "An entry with no body makes Nodecode's whole memory fail: write one, or delete the entry."
INDENTED_HEADING = (
    "Nodecode's next write would turn the first line into a heading, and its whole memory would then fail: "
    "put that line in a code fence."
)


def nodecode_uses(home: Home) -> bool:
    """Whether a Nodecode has ever run in this home. It leaves its database and that file's lock."""
    return any(os.path.lexists(home.root / name) for name in ("history.db.lock", "history.db"))


def nodecode_would_drop(document: Markdown) -> dict[Block, str]:
    """The blocks at risk, each with the reason."""
    risks: dict[Block, str] = {}
    for block in document.blocks:
        if not block.is_entry and block.loose_text:
            risks[block] = LOOSE
    for block in _oddly_headed(document):
        risks.setdefault(block, ODD_HEADING)
    for entry in document.entries:
        if entry.has_fenced_heading:
            risks[entry] = FENCED
        if not entry.summary:
            risks[entry] = EMPTY
        elif entry.summary[0] == "#" and opens_with_heading(entry.summary):
            risks[entry] = INDENTED_HEADING
    for entry, winner in _shadowed(document.entries):
        risks[entry] = (
            f"Nodecode's next write would drop this: its key there, {entry.nodecode_key}, "
            f"is also that of the later entry {winner.title!r}."
        )
    return risks


def _oddly_headed(document: Markdown) -> list[Block]:
    blocks: list[Block] = []
    if document.bom and not document.blocks[0].raw:
        blocks += document.blocks[1:2]
    if re.search(rb"#(?:\t|  )", document.data):
        blocks += [block for block in document.blocks if block.raw.startswith((b"#\t", b"##\t", b"##  "))]
    return blocks


def _shadowed(entries: list[Entry]) -> Iterator[tuple[Entry, Entry]]:
    """Each entry that has Nodecode's key of a later one, with the last that has it."""
    winners = {entry.nodecode_key: entry for entry in entries}
    if len(winners) == len(entries):
        return
    for entry in entries:
        winner = winners[entry.nodecode_key]
        if winner is not entry:
            yield entry, winner
