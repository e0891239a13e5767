"""Headings and code fences in Markdown, found in bytes so that nothing else need be touched."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

# These match from the line break before a line, which is far quicker to search for than "^".
_MARK = re.compile(rb"\n(?:(#{1,2})[ \t]|([ \t]*+)(`{3,}+(?![^\n]*`)|~{3,}+))")
_FENCE_LINE = re.compile(rb"\n(?P<indent>[ \t]*+)(?P<marker>`{3,}+(?![^\n]*`)|~{3,}+)(?P<language>[^\n]*+)")
_ENTRY_LINE = re.compile(rb"\n##[ \t]")
HEADING_LINE = re.compile(rb"\n#{1,2}[ \t]")


class Mark(NamedTuple):
    kind: Literal["category", "entry", "fence", "unclosed"]
    start: int
    end: int = 0  # of a closed fence, before its last line break


class _Opener(NamedTuple):
    marker: bytes
    indent: int

    def lines_like_it(self, text: bytes, start: int, end: int) -> Iterator[re.Match[bytes]]:
        """The lines that would close this fence if they named no language."""
        for line in _FENCE_LINE.finditer(text, start, end):
            if line["marker"].startswith(self.marker) and len(line["indent"]) <= self.indent + 3:
                yield line

    def is_as_hard_to_close_as(self, other: "_Opener") -> bool:
        return self.marker.startswith(other.marker) and self.indent <= other.indent


def marks(data: bytes, start: int = 0, *, one_body: bool = False) -> Iterator[Mark]:
    """From the line at `start` on: each heading outside a closed fence, and each fence.

    A fence that somebody forgot to close is not paired with a fence of a later entry, which would hide the
    entries between. With `one_body` there are no later entries, and fences pair as CommonMark says.
    """
    text = b"\n" + data[start:]
    position = 0
    never_closed: list[_Opener] = []
    while match := _MARK.search(text, position):
        hashes, indent, marker = match.groups()
        position = match.end()
        at = start + match.start()
        if hashes:
            yield Mark("category" if hashes == b"#" else "entry", at)
            continue
        opener = _Opener(marker, len(indent))
        # Searching the rest of the file again for each such opener would take quadratic time.
        if any(map(opener.is_as_hard_to_close_as, never_closed)):
            yield Mark("unclosed", at)
            continue
        line, is_ours = _next_candidate(text, position, opener, one_body)
        if line and is_ours:
            position = line.end()
            yield Mark("fence", at, start + position - 1)
            continue
        if not line:
            never_closed.append(opener)
        yield Mark("unclosed", at)


def shield(body: str) -> str:
    """Indent by one space each fence that holds a heading line, which Nodecode would take for one."""
    data = body.encode()
    pieces = []
    done = 0
    for mark in marks(data, one_body=True):
        fence = data[mark.start : mark.end]
        if mark.kind == "fence" and HEADING_LINE.search(fence):
            pieces += [data[done : mark.start], b" ", fence.replace(b"\n", b"\n ")]
            done = mark.end
    return b"".join([*pieces, data[done:]]).decode()


def unshield(data: bytes) -> bytes:
    """The inverse of `shield`."""
    if b"\n #" not in data:
        return data
    pieces = []
    done = 0
    for mark in marks(data, one_body=True):
        fence = data[mark.start : mark.end]
        # Nodecode trims a body, which takes the space from a fence that opens it.
        opener_fits = fence.startswith(b" ") or not data[: mark.start].strip()
        if mark.kind == "fence" and opener_fits and not re.search(rb"\n[^ \n]", fence):
            plain = fence.removeprefix(b" ").replace(b"\n ", b"\n")
            if HEADING_LINE.search(plain):
                pieces += [data[done : mark.start], plain]
                done = mark.end
    return b"".join([*pieces, data[done:]])


def _next_candidate(
    text: bytes, position: int, opener: _Opener, one_body: bool
) -> tuple[re.Match[bytes] | None, bool]:
    """The first line that settles the fence, and whether it closes it or opens a later entry's fence."""
    passed_an_entry = False
    for line in opener.lines_like_it(text, position, len(text)):
        if not one_body and _ENTRY_LINE.search(text, position, line.start()):
            passed_an_entry = True
        position = line.end()
        if not _names_a_language(line):
            return line, not (passed_an_entry and _pairs_within_its_entry(text, line.start(), opener))
        if passed_an_entry:
            return line, False
    return None, False


def _pairs_within_its_entry(text: bytes, start: int, opener: _Opener) -> bool:
    """Whether the fence lines from `start` to the next entry open and close each other, with none left over."""
    next_entry = _ENTRY_LINE.search(text, start)
    end = next_entry.start() if next_entry else len(text)
    lines = list(opener.lines_like_it(text, start, end))
    closers = lines[1::2]
    return len(lines) % 2 == 0 and not any(map(_names_a_language, closers))


def _names_a_language(line: re.Match[bytes]) -> bool:
    return bool(line["language"].strip(b" \t\r"))
