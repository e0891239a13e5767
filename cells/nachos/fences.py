"""Headings and code fences in Markdown, found in bytes so that nothing else need be touched."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

# These match from the line break before a line, which is far quicker to search for than "^".
_MARK = re.compile(rb"\n(?:(#{1,2})[ \t]|([ \t]*+)(`{3,}+(?![^\n]*`)|~{3,}+))")
_CLOSER = re.compile(rb"\n([ \t]*+)(`{3,}+|~{3,}+)[ \t\r]*+(?![^\n])")
HEADING_LINE = re.compile(rb"\n#{1,2}[ \t]")


class Mark(NamedTuple):
    kind: Literal["category", "entry", "fence", "unclosed"]
    start: int
    end: int = 0  # of a closed fence, before its last line break


def marks(data: bytes, start: int = 0) -> Iterator[Mark]:
    """From the line at `start` on: each heading outside a closed fence, and each fence."""
    text, position = b"\n" + data[start:], 0
    hopeless: list[tuple[bytes, int]] = []
    while match := _MARK.search(text, position):
        hashes, indent, marker = match.groups()
        position = match.end()
        if hashes:
            yield Mark("category" if len(hashes) == 1 else "entry", start + match.start())
            continue
        # What closed no shorter and deeper opener cannot close this one; searching again would be quadratic.
        known = any(marker.startswith(shorter) and len(indent) <= deeper for shorter, deeper in hopeless)
        if not known and (end := _close(text, position, marker, len(indent))):
            position = end
            yield Mark("fence", start + match.start(), start + end - 1)
            continue
        if not known:
            hopeless.append((marker, len(indent)))
        yield Mark("unclosed", start + match.start())


def shield(body: str) -> str:
    """Indent by one space each fence that holds a heading line, which Nodecode would take for one."""
    data = body.encode()
    pieces, done = [], 0
    for mark in marks(data):
        fence = data[mark.start : mark.end]
        if mark.kind == "fence" and HEADING_LINE.search(fence):
            pieces += [data[done : mark.start], b" ", fence.replace(b"\n", b"\n ")]
            done = mark.end
    return b"".join([*pieces, data[done:]]).decode()


def unshield(data: bytes) -> bytes:
    """The inverse of `shield`."""
    if b"\n #" not in data:
        return data
    pieces, done = [], 0
    for mark in marks(data):
        fence = data[mark.start : mark.end]
        # Nodecode trims a body, which takes the space from a fence that opens it.
        opener_fits = fence.startswith(b" ") or not data[: mark.start].strip()
        if mark.kind == "fence" and opener_fits and not re.search(rb"\n[^ \n]", fence):
            plain = fence.removeprefix(b" ").replace(b"\n ", b"\n")
            if HEADING_LINE.search(plain):
                pieces += [data[done : mark.start], plain]
                done = mark.end
    return b"".join([*pieces, data[done:]])


def _close(text: bytes, position: int, marker: bytes, indent: int) -> int:
    for closer in _CLOSER.finditer(text, position):
        if closer[2].startswith(marker) and len(closer[1]) <= indent + 3:
            return closer.end()
    return 0
