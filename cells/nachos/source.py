"""One source of notes: a file, or a client's folder of them."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cells.home import Refusal, abbreviate
from cells.home.text import plural
from cells.nachos.document import Markdown
from cells.nachos.entries import Entry
from cells.nachos.notes_file import NotesFile

# A folder of notes has an index, of which its client shows the model only the start.
INDEX_NAME = "MEMORY.md"
INDEX_LINES, INDEX_BYTES = 200, 25_000


class Source(NamedTuple):
    path: Path
    root: Path  # the project's
    project: str
    client: str  # the one that reads it by itself
    shared: bool
    is_folder: bool
    files: tuple[NotesFile, ...]

    @property
    def name(self) -> str:
        """Short, and enough within its project."""
        if self.is_folder:
            return f"{self.path.name}/"
        if self.path.is_relative_to(self.root):
            return str(self.path.relative_to(self.root))
        return abbreviate(self.path)

    def read(self) -> dict[NotesFile, Markdown | Refusal]:
        """Each file as it is now, or why it cannot be read."""
        documents: dict[NotesFile, Markdown | Refusal] = {}
        for file in self.files:
            try:
                documents[file] = file.peek()
            except Refusal as refusal:
                documents[file] = refusal
        return documents

    def entries(self) -> Iterator[tuple[NotesFile, Entry]]:
        """Those of the files that can be read."""
        for file, document in self.read().items():
            if isinstance(document, Markdown):
                yield from ((file, entry) for entry in document.entries)

    def outgrown(self) -> str:
        """How its index is longer than what the agent is shown; "" if it is not."""
        if not self.is_folder:
            return ""
        index_path = f"{self.path}/{INDEX_NAME}"
        for file in self.files:
            if str(file.path) != index_path:
                continue
            with suppress(Refusal):
                data = file.peek().data.strip()
                lines = data.count(b"\n") + 1
                if lines > INDEX_LINES:
                    return f"{INDEX_NAME} has {plural(lines, 'line')}, and {self.client} sees the first {INDEX_LINES}"
                if len(data) > INDEX_BYTES:
                    return f"{INDEX_NAME} has {len(data):,} bytes, and {self.client} sees the first {INDEX_BYTES:,}"
        return ""
