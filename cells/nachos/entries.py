"""The pieces of a store, and what may be written into one."""

import re
from functools import cached_property
from typing import NamedTuple

from cells.home.disk import MEGABYTE
from cells.home.errors import BadInput
from cells.home.text import cache_key, one_line
from cells.nachos.fences import HEADING_LINE, marks, unshield
from cells.nachos.keys import fold, nodecode_key, slug

GENERAL = "general"
PROJECT_PREFIX = "project/"
ENTRY_LIMIT = MEGABYTE
HEADING_CHARS = 500


class Note(NamedTuple):
    """What an entry says, apart from where and how it is written."""

    title: str
    category: str
    body: str

    def markdown(self) -> str:
        return f"# {self.category}\n\n## {self.title}\n{self.body}\n"


class Block:
    """The bytes from one heading to the next: here, the preamble or a category's heading and loose text."""

    is_entry = False

    def __init__(self, raw: bytes, category: str, unclosed: bool):
        self.raw = raw
        self.size = len(raw)
        self.category = category
        self.unclosed = unclosed

    @cached_property
    def slug(self) -> str:
        return ""

    @cached_property
    def folded(self) -> str:
        return ""

    @property
    def loose_text(self) -> str:
        text = self.raw
        if text.startswith((b"# ", b"#\t")):
            text = text.partition(b"\n")[2]
        return plain_text(text)


class Entry(Block):
    """One `## title` and its body. The rest is worked out on first use, and outlives edits to others."""

    is_entry = True
    in_store = True  # else it is in a notes file, and its category is that file's name

    def __init__(self, raw: bytes, category: str, unclosed: bool):
        Block.__init__(self, raw, category, unclosed)
        self.title = heading_text(raw) or "untitled"

    @property
    def body(self) -> str:
        below_heading = self.raw.partition(b"\n")[2]
        return plain_text(unshield(below_heading.replace(b"\r\n", b"\n")))

    @property
    def note(self) -> Note:
        return Note(self.title, self.category, self.body)

    @cached_property
    def summary(self) -> str:
        return self.raw.partition(b"\n")[2].decode().lstrip().partition("\n")[0].strip()

    @cached_property
    def slug(self) -> str:
        return slug(self.title)

    @cached_property
    def nodecode_key(self) -> str:
        return nodecode_key(self.title)

    @cached_property
    def has_fenced_heading(self) -> bool:
        return HEADING_LINE.search(self.raw) is not None

    @cached_property
    def folded(self) -> str:
        """Title and body, for finding text in."""
        return fold(f"{self.title}\n{self.body}")

    @cached_property
    def content_id(self) -> int:
        return int(cache_key(self.raw + self.category.encode()), 16) >> 1  # SQLite's row ids are signed

    @property
    def has_topic(self) -> bool:
        """Whether its category says what it is about."""
        return self.in_store and fold(self.category) != GENERAL and project_of(self.category) is None


def heading_text(raw: bytes) -> str:
    return raw.partition(b"\n")[0].lstrip(b"#").decode().strip()


def plain_text(raw: bytes) -> str:
    """A body as it reads: with LF line ends, and without the white space around it."""
    return _trimmed(raw.replace(b"\r\n", b"\n").decode())


def project_of(category: str) -> str | None:
    """The project that a category is for, folded; None when it is for all."""
    folded = fold(category)
    if not folded.startswith(PROJECT_PREFIX):
        return None
    return folded.removeprefix(PROJECT_PREFIX).strip()


def checked_note(title: str, category: str, body: str, summary: str = "") -> Note:
    """The note as the store would give it back, or `BadInput`. A summary that differs goes before the body."""
    note = tidied_note(title, category, body, summary)
    refuse_headings(note.body)
    if opens_with_heading(note.body):
        raise BadInput("the body opens with an indented # line: put it in a code fence, or a line above it")
    return note


def tidied_note(title: str, category: str, body: str, summary: str = "") -> Note:
    """The note trimmed and with LF line ends, or `BadInput` if no file may hold it."""
    if len(body) + len(summary) > ENTRY_LIMIT:
        raise too_large()
    body = _trimmed(body.replace("\r\n", "\n").replace("\r", "\n"))
    summary = one_line(summary)
    if summary and summary != one_line(body.partition("\n")[0]):
        body = f"{summary}\n\n{body}".strip()
    note = Note(_heading(title, "title"), _heading(category.strip() or GENERAL, "category"), body)
    try:
        if len(note.markdown().encode()) > ENTRY_LIMIT:
            raise too_large()
    except UnicodeEncodeError:
        raise BadInput("the entry is not valid UTF-8 text") from None
    if not body:
        raise BadInput("the body is empty: give one, or remove the entry")
    return note


def refuse_headings(body: str) -> None:
    """Raise `BadInput` if the body would not stay one entry: it holds a heading, or leaves a fence open."""
    data = body.encode()
    for mark in marks(data, one_body=True):
        if mark.kind == "fence":
            continue
        line = data.count(b"\n", 0, mark.start) + 1
        if mark.kind == "unclosed":
            raise BadInput(f"the code fence on line {line} of the body is not closed: close it")
        raise BadInput(f"line {line} of the body is a heading: use ### or put it in a closed code fence")


def opens_with_heading(body: str) -> bool:
    """Nodecode trims a body when it writes, so an indented `# ` line at its start becomes a heading."""
    return re.match(r"\s*#{1,2}[ \t]", body) is not None


def too_large() -> BadInput:
    return BadInput("the entry is over the limit of 1 MB: split it")


def _trimmed(body: str) -> str:
    """Without the white space around it, but for the indent of a code block that opens it."""
    trimmed = body.strip()
    indent = body[: len(body) - len(body.lstrip())].rpartition("\n")[2]
    if indent.startswith(("    ", "\t")) and (trimmed.startswith("#") or "\n" in trimmed):
        return indent + trimmed
    return trimmed


def _heading(text: str, what: str) -> str:
    text = text.strip()
    if not text:
        raise BadInput(f"the {what} is empty")
    if len(text) > HEADING_CHARS or len(text.splitlines()) > 1:
        raise BadInput(f"the {what} must be one line of at most {HEADING_CHARS} characters")
    return text
