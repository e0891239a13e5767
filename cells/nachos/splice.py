"""Changing one entry's bytes and no others. No I/O."""

import re
from typing import NamedTuple

from cells.home.errors import Conflict
from cells.nachos.document import Markdown
from cells.nachos.entries import Entry, Note
from cells.nachos.fences import shield
from cells.nachos.keys import fold


class Splice(NamedTuple):
    """A decision: put `new` in the place of `old`. Either may be None.

    `before` names the entry that `new` goes in front of; afterwards, the one that followed `old`.
    """

    old: Entry | None
    new: Note | None
    before: str = ""
    source: bytes = b""  # the very bytes for `new`, when it is put back


def spliced(
    document: Markdown, old: Entry | None, new: Note | None, before: str = "", source: bytes = b""
) -> Markdown:
    """The store with one entry replaced, removed or added. The arguments are those of a `Splice`.

    Every byte outside that entry stays as it was, and every other entry reads as it did. All that may
    be added around a new entry is blank lines and its category's heading. If this cannot hold, nothing
    is changed and `Conflict` is raised.
    """
    result = document
    if old and new and fold(old.category) == fold(new.category):
        raw = source or _rewritten(old, new, document.newline)
        result = replaced(document, old, raw)
    else:
        if old:
            result = replaced(result, old, b"")
        if new:
            result = _inserted(result, new, before, source)
    refuse_side_effects(document, result, old, new)
    return result


def replaced(document: Markdown, old: Entry, raw: bytes) -> Markdown:
    """The document with `raw` in the place of an entry, and a line end after it if a heading follows."""
    index = document.blocks.index(old)
    if raw and not raw.endswith(b"\n") and old is not document.blocks[-1]:
        raw += document.newline
    return document.patched(index, index + 1, raw)


def refuse_side_effects(document: Markdown, result: Markdown, old: Entry | None, new: Note | None) -> None:
    """Raise `Conflict` unless `result` has lost no entry but `old`, and gained none but `new`."""
    lost = [entry for entry in document.entries_missing_from(result) if not old or entry.note != old.note]
    gained = result.entries_missing_from(document)
    is_unchanged = old and new and old.body == new.body
    is_missing = new and not gained and not is_unchanged
    if not lost and not is_missing and len(gained) <= bool(new):
        return
    culprit = next((block for block in document.blocks if block.unclosed), None)
    if culprit is None:
        raise Conflict("this would alter other entries: open each code fence with its language, as in ```sh")
    where = f"in {culprit.title!r}" if isinstance(culprit, Entry) else "above"
    raise Conflict(f"this would alter other entries, because a code fence {where} is not closed: close it")


def with_text_replaced(raw: bytes, text: str, newline: bytes) -> bytes:
    """`text` in the place of what `raw` says, between the blank lines that `raw` has around it."""
    lines = text.encode().replace(b"\n", newline)
    if not raw.strip():
        return lines + newline + raw
    leading = re.match(rb"(?:[ \t\r]*\n)*", raw)
    assert leading
    trailing = raw[len(raw.rstrip()) :].lstrip(b" \t")
    return leading[0] + lines + trailing


def rewritten_section(old: Entry, title: str, body: str | None, newline: bytes) -> bytes:
    """An entry's bytes with that title and body (None: its own). What does not change keeps its bytes."""
    heading, line_break, rest = old.raw.partition(b"\n")
    if line_break:
        newline = b"\r\n" if heading.endswith(b"\r") else b"\n"
    heading = heading.removesuffix(b"\r")
    if title != old.title:
        level = heading.split()[0]
        heading = level + b" " + title.encode()
    if body is not None:
        return heading + newline + with_text_replaced(rest, body, newline)
    if not line_break:
        return heading
    return heading + newline + rest


def line_ends_needed(document: Markdown, index: int) -> int:
    """How many line ends must go in before block `index` for a blank line to stand there."""
    above = document.blocks[index - 1].raw[-4:].replace(b"\r", b"")
    if not above or above.endswith(b"\n\n"):
        return 0
    if above.endswith(b"\n"):
        return 1
    return 2


def _rewritten(old: Entry, new: Note, newline: bytes) -> bytes:
    if old.body == new.body and not old.has_fenced_heading:
        return rewritten_section(old, new.title, None, newline)
    return rewritten_section(old, new.title, shield(new.body), newline)


def _inserted(document: Markdown, note: Note, before: str, source: bytes) -> Markdown:
    """An entry goes in front of `before`, else last in its category, else last under a new heading."""
    newline = document.newline
    raw = source or f"## {note.title}\n{shield(note.body)}\n".encode().replace(b"\n", newline)
    index = _place_in_category(document, note.category, before)
    has_category = index is not None
    if index is None:
        index = len(document.blocks)
        raw = f"# {note.category}".encode() + newline * 2 + raw
    above = line_ends_needed(document, index)
    below = index < len(document.blocks)
    if source and has_category:  # it brings its own spacing, and only needs lines of its own
        above = max(above - 1, 0)
        below = below and not source.endswith(b"\n")
    return document.patched(index, index, newline * above + raw + newline * below)


def _place_in_category(document: Markdown, category: str, before: str) -> int | None:
    """The index for a new block. None when the category has neither a heading nor an entry."""
    categories = document.column("category")
    wanted = fold(category)
    spellings = {spelling for spelling in set(categories) if fold(spelling) == wanted}
    for index in document.named_by(before):
        if categories[index] in spellings:
            return index
    backwards = categories[:0:-1]  # without the preamble
    ends = [len(categories) - backwards.index(spelling) for spelling in spellings if spelling in backwards]
    return max(ends, default=None)
