"""The store on disk, with its history kept at every read and write."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cells.home import Home, Refusal
from cells.home.files import StoredFile
from cells.home.locks import locked
from cells.nachos.document import Markdown
from cells.nachos.entries import Entry, Note
from cells.nachos.history import US, History
from cells.nachos.keys import slug


class Splice(NamedTuple):
    """A decision: put `new` in the place of `old`. Either may be None.

    `before` names the entry that `new` goes in front of; afterwards, the one that followed `old`.
    """

    old: Entry | None
    new: Note | None
    before: str = ""
    source: bytes = b""  # the very bytes for `new`, when it is put back


class Store:
    def __init__(self, home: Home, path: Path):
        self.path = path
        self.history = History(home, path)
        self._file = StoredFile(home, path, "nachos", shared=True)
        self._document: Markdown | None = None

    def read(self) -> Markdown:
        known, document = self._document, self._parse(self._file.read())
        if document is not known:
            with suppress(Refusal):  # a history that cannot be kept must not hide the memory
                return self.history.notice(document, lambda: self._parse(self._file.read()))
        return document

    def change(self, decide: Callable[[Markdown], Splice]) -> Splice:
        """Apply what `decide` makes of a fresh read. What it replaces is in the history before it goes."""
        from cells.nachos.splice import spliced

        made: list[tuple[Splice, Markdown]] = []
        on_disk = Markdown()

        def apply(data: bytes | None) -> tuple[bytes | None, Splice]:
            nonlocal on_disk
            on_disk = document = self._parse(data)
            if made and _shows(document, *made[-1]):
                return None, made[-1][0]  # the writer that we displaced had read our change already
            self.history.catch_up(folder, document)
            splice = decide(document)
            result = spliced(document, *splice)
            if (old := splice.old) and old.note != splice.new:
                successor = slug(splice.new.title) if splice.new else ""
                splice = splice._replace(before=document.key_after(old))
                self.history.keep(folder, document, [old], US, successor, splice.before)
            made.append((splice, result))
            on_disk = self._document = result
            return (None if result is document else result.data), splice

        with locked(self._file.home, "nachos"), self.history.held() as folder:
            splice = self._file.update(apply)
            with suppress(OSError):  # the change is made, whether or not there is room for a copy
                self.history.remember(folder, on_disk)
            return splice

    def _parse(self, data: bytes | None) -> Markdown:
        self._document = document = (self._document or Markdown()).revised(data or b"", self.path)
        return document


def _shows(document: Markdown, splice: Splice, result: Markdown) -> bool:
    """Whether the document has the splice's outcome in it."""
    if splice.new:
        return any(e.title == splice.new.title and e.note == splice.new for e in document.entries)
    return not any(
        splice.old and entry.note == splice.old.note for entry in document.entries_missing_from(result)
    )
