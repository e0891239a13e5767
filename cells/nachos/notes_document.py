"""A notes file, such as CLAUDE.md, as entries that add up to its exact bytes. No I/O.

A file whose front matter has a `name` is one entry. Any other is cut at its `#` and `##` headings, and the
text above the first is an entry too. An entry's category is its file's name.
"""

import itertools
import re
from functools import cached_property

from cells.home.disk import decode
from cells.home.errors import BadInput, Conflict
from cells.nachos.document import BOM_BYTES, Markdown, refuse_bare_cr
from cells.nachos.entries import Block, Entry, Note, plain_text, refuse_headings
from cells.nachos.fences import HEADING_LINE, marks
from cells.nachos.front_matter import FrontMatter, split_front_matter
from cells.nachos.splice import (
    Splice,
    line_ends_needed,
    refuse_side_effects,
    replaced,
    rewritten_section,
    with_text_replaced,
)

# A line of an index, "- [Title](file.md) — a few words", or an import, "@docs/setup.md".
_POINTER = re.compile(r"\s*(?:[-*+]\s+)?(?:\[[^\]]*\]\([^):]+\.md\)|@\S+\.md\s*$)")


class Section(Entry):
    """A heading and the text under it."""

    in_store = False

    @property
    def body(self) -> str:
        return plain_text(self.raw.partition(b"\n")[2])

    @cached_property
    def summary(self) -> str:
        """The first line that says something. Many sections open with a code fence."""
        lines = (line.strip() for line in self.body.split("\n"))
        return next((line for line in lines if line and not line.startswith(("```", "~~~"))), "")

    @cached_property
    def only_points_elsewhere(self) -> bool:
        """Whether it is an index of links to other files, or imports, and says nothing itself."""
        lines = [line for line in self.body.splitlines() if line.strip() and not line.startswith("#")]
        return all(map(_POINTER.match, lines))

    def rewritten(self, new: Note, newline: bytes) -> bytes:
        if new.body == self.body:
            return rewritten_section(self, new.title, None, newline)
        refuse_headings(new.body)
        return rewritten_section(self, new.title, new.body, newline)


class Opening(Section):
    """The text above the first heading, which may be the whole file. It has the file's name for a title."""

    def __init__(self, raw: bytes, category: str, unclosed: bool, description: str = ""):
        Block.__init__(self, raw, category, unclosed)
        self.title = category
        if description:
            self.summary = description

    @property
    def body(self) -> str:
        return plain_text(self.raw)

    def rewritten(self, new: Note, newline: bytes) -> bytes:
        if new.title != self.title:
            raise BadInput(f"this text has no heading, so its title is the file's name: keep {self.title}")
        if new.body == self.body:
            return self.raw
        refuse_headings(new.body)
        return with_text_replaced(self.raw, new.body, newline)


class WholeFile(Section):
    """One note a file. Its `name` is the title, and its `description` is the body's first line."""

    def __init__(self, raw: bytes, category: str, front: FrontMatter):
        Block.__init__(self, raw, category, False)
        self.title = front.get("name")
        self._front = front
        self._description = front.get("description")
        self._below = raw[len(front.text.encode()) :]

    @property
    def body(self) -> str:
        if not self._description:
            return plain_text(self._below)
        return f"{self._description}\n\n{plain_text(self._below)}".rstrip()

    def rewritten(self, new: Note, newline: bytes) -> bytes:
        front = self._front.with_value("name", new.title)
        text = new.body
        if self._description:
            description, _, text = new.body.partition("\n")
            front = front.with_value("description", description.strip())
            text = plain_text(text.encode())
        above = front.text.encode()
        if text == plain_text(self._below):
            return above + self._below
        if not above.endswith(b"\n"):
            above += newline
        return above + with_text_replaced(self._below, text, newline)


class NotesDocument(Markdown):
    def __init__(self, file_name: str, data: bytes = b""):
        super().__init__(data, _blocks(data.removeprefix(BOM_BYTES), file_name))
        self.file_name = file_name

    def revised(self, data: bytes, name: object) -> "NotesDocument":
        """These files are small, so each is parsed whole."""
        if data == self.data:
            return self
        refuse_bare_cr(data, name)
        decode(data, name)
        return NotesDocument(self.file_name, data)


def notes_spliced(document: Markdown, splice: Splice) -> Markdown:
    """Like `spliced`, and with the same promise, for a notes file."""
    old, new, before, source = splice
    if old and new:
        assert isinstance(old, Section)
        result = replaced(document, old, source or old.rewritten(new, document.newline))
    elif old:
        result = replaced(document, old, b"")
    else:
        assert new
        result = _inserted(document, new, before, source)
    refuse_side_effects(document, result, old, new)
    return result


def _inserted(document: Markdown, note: Note, before: str, source: bytes) -> Markdown:
    """A new entry is a section at the end. One that is put back goes in front of the one that followed it."""
    if document.entries and isinstance(document.entries[0], WholeFile):
        raise Conflict(f"{note.category} holds one note, {document.entries[0].title!r}: add to that")
    newline = document.newline
    index = len(document.blocks)
    if not source:
        refuse_headings(note.body)
        raw = f"## {note.title}\n{note.body}\n".encode().replace(b"\n", newline)
        return document.patched(index, index, newline * line_ends_needed(document, index) + raw)
    followers = document.named_by(before)
    if not _has_heading(source):
        index = 1
    elif followers:
        index = followers[0]
    above = max(line_ends_needed(document, index) - 1, 0)
    below = index < len(document.blocks) and not source.endswith(b"\n")
    return document.patched(index, index, newline * above + source + newline * below)


def _blocks(data: bytes, file_name: str) -> list[Block]:
    front, _ = split_front_matter(data.decode())
    if front.get("name"):
        return [Block(b"", file_name, False), WholeFile(data, file_name, front)]
    start = len(front.text.encode())
    found = list(marks(data, start))
    headings = [mark.start for mark in found if mark.kind in ("category", "entry")]
    open_fences = [mark.start for mark in found if mark.kind == "unclosed"]
    blocks = [Block(data[:start], file_name, False)]
    for begin, end in itertools.pairwise(sorted({start, *headings, len(data)})):
        raw = data[begin:end]
        unclosed = any(begin <= position < end for position in open_fences)
        entry = Section(raw, file_name, unclosed) if _has_heading(raw) else None
        entry = entry or Opening(raw, file_name, unclosed, front.get("description"))
        if entry.body:
            blocks.append(entry)
        else:
            blocks.append(Block(raw, file_name, unclosed))
    return blocks


def _has_heading(raw: bytes) -> bool:
    return HEADING_LINE.match(b"\n" + raw[:3]) is not None
