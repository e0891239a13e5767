"""Changing one entry's bytes and no others. No I/O."""

import re

from cells.home.errors import Conflict
from cells.nachos.document import Markdown
from cells.nachos.entries import Entry, Note
from cells.nachos.fences import shield
from cells.nachos.keys import fold


def spliced(
    document: Markdown, old: Entry | None, new: Note | None, before: str = "", source: bytes = b""
) -> Markdown:
    """Replace, remove or add an entry. An added one goes in front of `before`, from `key_after`.

    With `source`, those bytes are written for `new`.
    """
    if old and new and fold(old.category) == fold(new.category):
        ended = (
            source if source.endswith(b"\n") or old is document.blocks[-1] else source + _newline(document)
        )
        result = _replace(document, old, ended if source else _rewritten(old, new, _newline(document)))
    else:
        result = _replace(document, old, b"") if old else document
        result = _insert(result, new, before, source) if new else result
    # A fence that somebody left open would pair with one of ours, and swallow the entries between.
    lost = [entry for entry in document.entries_missing_from(result) if not old or entry.note != old.note]
    gained = [(entry.title, entry.body) for entry in result.entries_missing_from(document)]
    if lost or len(gained) > bool(new) or (new and not gained and not (old and old.body == new.body)):
        culprit = next((block for block in document.blocks if block.unclosed), None)
        where = f"in {culprit.title!r}" if isinstance(culprit, Entry) else "above"
        raise Conflict(
            f"this would alter other entries, because a code fence {where} is not closed: close it"
        )
    return result


def _replace(document: Markdown, old: Entry, raw: bytes) -> Markdown:
    index = document.blocks.index(old)
    return _patch(document, document.starts[index], document.starts[index + 1], raw)


def _rewritten(old: Entry, new: Note, newline: bytes) -> bytes:
    """The entry's new bytes, with its own heading line and the blank lines around its body."""
    same_body = old.body == new.body and not old.has_fenced_heading
    if same_body and old.title == new.title:
        return old.raw
    heading, line_break, rest = old.raw.partition(b"\n")
    if line_break:
        newline = b"\r\n" if heading.endswith(b"\r") else b"\n"
    heading = heading.removesuffix(b"\r") if new.title == old.title else f"## {new.title}".encode()
    if same_body:
        return heading + (newline if line_break else b"") + rest
    if not old.body:
        return heading + newline + _body(new, newline) + newline + rest
    leading = re.match(rb"(?:[ \t\r]*\n)*", rest)
    trailing = rest[len(rest.rstrip()) :].lstrip(b" \t")
    return heading + newline + (leading[0] if leading else b"") + _body(new, newline) + trailing


def _insert(document: Markdown, note: Note, before: str, source: bytes) -> Markdown:
    newline, blocks, wanted = _newline(document), document.blocks, fold(note.category)
    categories = document.column("category")
    spellings = {category for category in set(categories) if fold(category) == wanted}
    last = max((len(blocks) - 1 - categories[::-1].index(spelling) for spelling in spellings), default=0)
    raw = source or f"## {note.title}".encode() + newline + (
        _body(note, newline) + newline if note.body else b""
    )
    if not last:
        raw = f"# {note.category}".encode() + newline * 2 + raw
    key, _, nth = before.partition(" ")
    followers = document.positions("slug", key)[int(nth) :] if nth.isdecimal() else ()
    index = next((i for i in followers if categories[i] in spellings), last + 1 if last else len(blocks))
    above = blocks[index - 1].raw[-4:].replace(b"\r", b"")
    gap = 0 if not above or above.endswith(b"\n\n") else 1 if above.endswith(b"\n") else 2
    follows = index < len(blocks)
    if source and last:  # it brings its own spacing
        gap, follows = max(gap - 1, 0), follows and not source.endswith(b"\n")
    at = document.starts[index]
    return _patch(document, at, at, newline * gap + raw + newline * follows)


def _patch(document: Markdown, start: int, end: int, raw: bytes) -> Markdown:
    data, shift = memoryview(document.data), len(document.bom)
    return document.revised(b"".join((data[: start + shift], raw, data[end + shift :])), "the entry")


def _body(note: Note, newline: bytes) -> bytes:
    return shield(note.body).encode().replace(b"\n", newline)


def _newline(document: Markdown) -> bytes:
    end = document.data.find(b"\n")
    return b"\r\n" if end > 0 and document.data[end - 1] == ord("\r") else b"\n"
