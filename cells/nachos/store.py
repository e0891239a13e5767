"""A file of entries on disk, with its history kept at every read and write."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from cells.home import Home, Refusal
from cells.home.disk import Stamp, stamp
from cells.home.files import StoredFile
from cells.home.locks import locked
from cells.nachos.document import Markdown
from cells.nachos.history import History
from cells.nachos.keys import slug
from cells.nachos.places import Place
from cells.nachos.splice import Splice, spliced
from cells.nachos.versions import US, versions_of

# A file's times are coarse, so a second write soon after the first may leave its stamp as it was.
SETTLED_AFTER_NS = 2 * 10**9


class Store:
    LOCK = "nachos"

    def __init__(self, home: Home, place: Place):
        self.place = place
        self._home = home
        self._file = StoredFile(home, place.path, self.LOCK, shared=True, hand_edited=True)
        self._document = self._empty()
        self._noticed: Markdown | None = None
        self._settled: tuple[Stamp, Markdown] = None, self._document

    @cached_property
    def history(self) -> History:
        return History(self._home, self.place)

    def read(self) -> Markdown:
        """The file as it is now. What another program has taken out of it goes into the history."""
        document = self.peek()
        if document is not self._noticed:
            with suppress(Refusal):  # a history that cannot be kept must not hide the memory
                document = self.history.notice(document, self.peek)
            self._noticed = document
        return document

    def peek(self) -> Markdown:
        """The file as it is now, without a look at its history. An unchanged one costs a `stat`."""
        now = stamp(self.place.path)
        known, document = self._settled
        if now and now == known:
            return document
        is_settled = now and time.time_ns() - now[-1] > SETTLED_AFTER_NS
        document = self._parse(self._file.read())
        if is_settled:
            self._settled = now, document
        return document

    def change(self, decide: Callable[[Markdown], Splice]) -> Splice:
        """Apply what `decide` makes of a fresh read. What it replaces is in the history before it goes.

        If another program writes meanwhile, `apply` runs again on what that one wrote. The change is then
        made again unless it is there already, so it is made exactly once.
        """
        last_attempt: tuple[Splice, Markdown] | None = None
        on_disk = self._document

        def apply(data: bytes | None) -> tuple[bytes | None, Splice]:
            nonlocal last_attempt, on_disk
            on_disk = document = self._parse(data)
            if last_attempt and _has_outcome(document, *last_attempt):
                return None, last_attempt[0]  # the writer that we displaced had read our change already
            self.history.catch_up(folder, document)
            splice = decide(document)
            result = self._spliced(document, splice)
            splice = self._keep_replaced(folder, document, splice)
            last_attempt = splice, result
            if result is document:
                return None, splice
            on_disk = self._document = result
            return result.data, splice

        with locked(self._home, self.LOCK), self.history.held() as folder:
            splice = self._file.update(apply)
            with suppress(OSError):  # the change is made, whether or not there is room for a copy
                self.history.remember(folder, on_disk)
                self._noticed = on_disk
            return splice

    def _empty(self) -> Markdown:
        return Markdown()

    def _spliced(self, document: Markdown, splice: Splice) -> Markdown:
        return spliced(document, *splice)

    def _keep_replaced(self, folder: Path, document: Markdown, splice: Splice) -> Splice:
        """Put the old entry in the history. Gives the splice with a note of where that entry stood."""
        old, new = splice.old, splice.new
        if old is None or old.note == new:
            return splice
        before = document.key_after(old)
        (version,) = versions_of([old], document, int(self._home.clock()), US)
        successor = slug(new.title) if new else ""
        self.history.keep(folder, [replace(version, successor=successor, before=before)], US)
        return splice._replace(before=before)

    def _parse(self, data: bytes | None) -> Markdown:
        document = self._document.revised(data or b"", self.place.named or self.place.path)
        self._document = document
        return document


def _has_outcome(document: Markdown, splice: Splice, result: Markdown) -> bool:
    """Whether the document shows the splice, which gave `result` when it was applied."""
    old, new = splice.old, splice.new
    if new:
        return any(entry.title == new.title and entry.note == new for entry in document.entries)
    return not any(old and entry.note == old.note for entry in document.entries_missing_from(result))
