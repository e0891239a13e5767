"""The one way to write: apply a change to a fresh read, under the lock, and replace the file whole."""

import os
import stat
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar

from cells.home import disk
from cells.home.errors import BadInput, Busy, Refusal, StorageError, storage_errors
from cells.home.location import Home
from cells.home.locks import flocked, locked

T = TypeVar("T")

# Takes the file's bytes (None: no file). Gives the new bytes (None: leave it) and a result, or refuses.
Change = Callable[[bytes | None], tuple[bytes | None, T]]

TEMPORARY_SUFFIX = ".celldeck-tmp"
ATTEMPTS = 100


class StoredFile:
    """A file that celldeck writes.

    `shared` marks one that other programs rewrite without our lock. A change to it is called again
    on whatever turns out to be there, so it must be safe to repeat, also on its own outcome. A shared
    file keeps its mode unless it is `private`; every other file is 0600.
    """

    def __init__(self, home: Home, path: Path, lock: str, *, shared: bool = False, private: bool = False):
        self.home = home
        self.path = path
        self.lock = lock
        self._shared = shared
        self._keeps_mode = shared and not private

    def read(self) -> bytes | None:
        return disk.read_bytes(self.path)

    def update(self, change: Change[T]) -> T:
        with locked(self.home, self.lock), storage_errors("write", self.path), ExitStack() as cleanup:
            target = Path(os.path.realpath(self.path))  # a symlink stays a symlink
            if self._shared:
                # Two homes that name one store share no lock file, but they do share its folder.
                with suppress(StorageError):
                    cleanup.enter_context(flocked(target.parent, os.O_RDONLY, self.home.lock_wait))
            # One name a file: what a killed writer left behind goes at the next write.
            temporary = target.with_name(f".{target.name}{TEMPORARY_SUFFIX}")
            if self._shared:
                return self._swap_in(change, target, temporary)
            data, result = change(self.read())
            if data is not None:
                self._stage(data, target, temporary)
                temporary.replace(target)
                disk.sync_folder(target.parent)
            return result

    def remove(self) -> None:
        with locked(self.home, self.lock), storage_errors("remove", self.path):
            self.path.unlink(missing_ok=True)

    def _swap_in(self, change: Change[T], target: Path, temporary: Path) -> T:
        """Check, swap, and apply the change again to anything that the swap displaced."""
        ours: bytes | None = None  # what we last put there, while another writer's bytes are in our hands
        base = None
        for _ in range(ATTEMPTS):
            if ours is None:
                seen = disk.stamp(target)
                base = self.read()
            refusal = None
            try:
                data, result = change(base)
            except Refusal as error:
                data, refusal = None, error
            if data is None and ours is not None:
                data = base  # nothing of ours to add, but the displaced bytes must go back
            if data is not None:
                self._stage(data, target, temporary)
                if ours is None and disk.stamp(target) != seen:
                    temporary.unlink()
                    continue
                displaced = _put(temporary, target)
                if displaced is not None and displaced != (base if ours is None else ours):
                    base, ours = displaced, data
                    continue
                disk.sync_folder(target.parent)
            if refusal:
                raise refusal
            return result
        raise Busy(f"another program keeps rewriting {self.path}: try again")

    def _stage(self, data: bytes, target: Path, temporary: Path) -> None:
        if len(data) > disk.FILE_LIMIT:
            raise BadInput(f"{self.path} would pass the limit of 64 MB: remove something first")
        mode = stat.S_IMODE(target.stat().st_mode) if self._keeps_mode and target.exists() else 0o600
        disk.make_folder(target.parent)
        try:
            disk.write_durably(temporary, data, mode)
        except OSError:
            with suppress(OSError):
                temporary.unlink()
            raise


def _put(temporary: Path, target: Path) -> bytes | None:
    """Put the staged file in place. Gives the bytes that it displaced, when they can be known."""
    try:
        if not target.exists():
            with suppress(OSError):
                os.link(temporary, target)  # unlike a rename, fails if another writer has just made it
                return None
        if target.exists() and disk.swap(temporary, target):
            return temporary.read_bytes()
        temporary.replace(target)
        return None
    finally:
        disk.discard(temporary)
