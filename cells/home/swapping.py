"""Changing a file that another program rewrites without taking our lock."""

import errno
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

from cells.home.errors import Busy, Refusal
from cells.home.slots import Slot

T = TypeVar("T")

# Takes the file's bytes (None: no file). Gives the new bytes (None: leave it) and a result, or refuses.
Change = Callable[[bytes | None], tuple[bytes | None, T]]

ATTEMPTS = 100
TRYING_SECONDS = 3.0
FEWEST_ATTEMPTS = 5  # however slow the machine is


class Swap(Generic[T]):
    """One change to a shared file.

    The invariant: no version that the other program wrote is thrown away unread. We exchange our file with
    the one in place, atomically, and look at what came out. If it is the version that we started from, we
    are done. If not, the other program came in between, so we make the change again to its version and
    exchange again. When we have nothing to add to its version, or give up, that version goes back as it was.
    """

    def __init__(
        self,
        target: Slot,
        change: Change[T],
        read: Callable[[Slot], bytes | None],
        stage: Callable[[bytes], Slot],
    ):
        self._target = target
        self._change = change
        self._read = read
        self._stage = stage
        self._started = time.monotonic()
        self._attempts = 0

    def run(self) -> T:
        while True:
            seen = self._target.stamp()
            base = self._read(self._target)
            data, result = self._attempt(base)
            if data is None:
                return result
            staged = self._stage(data)
            if self._target.stamp() != seen and self._target.read() != base:
                staged.remove()
                continue
            displaced = self._put(staged, data)
            if displaced is None or displaced == base:
                return result
            return self._redo(displaced, in_place=data)

    def _redo(self, theirs: bytes, in_place: bytes) -> T:
        """Make the change to a version that we displaced, and of which we now hold the only copy."""
        while True:
            try:
                data, result = self._attempt(theirs)
            except Refusal:
                self._put_back(theirs, in_place)
                raise
            if data is None:
                self._put_back(theirs, in_place)
                return result
            displaced = self._put(self._stage(data), data)
            if displaced is None or displaced == in_place:
                return result
            theirs, in_place = displaced, data

    def _put_back(self, theirs: bytes, in_place: bytes) -> None:
        for _ in range(ATTEMPTS):
            displaced = self._put(self._stage(theirs), theirs)
            if displaced is None or displaced == in_place:
                return
            theirs, in_place = displaced, theirs

    def _attempt(self, base: bytes | None) -> tuple[bytes | None, T]:
        self._attempts += 1
        out_of_time = time.monotonic() - self._started > TRYING_SECONDS
        if self._attempts > ATTEMPTS or (out_of_time and self._attempts > FEWEST_ATTEMPTS):
            raise Busy(f"another program keeps rewriting {self._target.path}: close it, or try again")
        return self._change(base)

    def _put(self, staged: Slot, data: bytes) -> bytes | None:
        """Put the staged file in place. Gives the bytes that it displaced, when they can be known."""
        try:
            displaced = self._exchange(staged)
        except OSError as error:
            if error.errno not in (errno.EBUSY, errno.EXDEV):
                raise
            # The file is a mount point, as in a container, and no rename can replace that.
            self._target.overwrite(data)
            return None
        finally:
            staged.remove()
        self._target.sync_folder()
        return displaced

    def _exchange(self, staged: Slot) -> bytes | None:
        if self._target.status() is None:
            with suppress(OSError):
                staged.link_to(self._target)  # fails if another writer has just made the file
                return None
        if self._target.status() and staged.swap_with(self._target):
            return self._read(staged)
        staged.move_to(self._target)
        return None
