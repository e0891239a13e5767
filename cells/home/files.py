"""The one way to write: apply a change to a fresh read, under the lock, and replace the file whole."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from cells.home import disk
from cells.home.errors import BadInput, StorageError, storage_errors
from cells.home.folders import is_in_home
from cells.home.location import Home
from cells.home.locks import flocked, locked
from cells.home.slots import Slot, slot_of
from cells.home.swapping import Change, Swap

T = TypeVar("T")

# An editor that saves in place empties the file and then fills it. We take the save for finished once the
# file has been left alone this long.
QUIET_SECONDS = 0.1
QUIET_SECONDS_IF_EMPTY = 1.0
LONGEST_SAVE_SECONDS = 3.0


class StoredFile:
    """A file that celldeck writes.

    `shared` marks one that other programs rewrite without our lock. A change to it is called again
    on whatever turns out to be there, so it must be safe to repeat, also on its own outcome. A shared
    file keeps its mode and owner unless it is `private`; every other file is 0600.

    `hand_edited` marks a shared file that people save from an editor: we wait for a save to finish.

    A link beneath the home is refused. config.jsonc and files outside the home are the operator's, so they
    may be links, and stay links.

    Without `durable`, a write is still atomic but does not wait for the disk, so a power cut may undo it.
    """

    def __init__(
        self,
        home: Home,
        path: Path,
        lock: str,
        *,
        shared: bool = False,
        private: bool = False,
        hand_edited: bool = False,
        durable: bool = True,
    ):
        self.home = home
        self.path = path
        self.lock = lock
        self._shared = shared
        self._keeps_mode = shared and not private
        self._hand_edited = hand_edited
        self._durable = durable
        self._guarded_home: Home | None = home
        if shared and path == home.config:
            self._guarded_home = None

    def read(self) -> bytes | None:
        data = disk.read_bytes(self.path, home=self._guarded_home)
        if self._hand_edited and data == b"":
            with storage_errors("read", self.path), suppress(FileNotFoundError):
                _wait_for_save(self.path.stat)
            return disk.read_bytes(self.path, home=self._guarded_home)
        if data == b"" and not self._durable:
            return None  # what a power cut leaves of a write that had not reached the disk
        return data

    def update(self, change: Change[T]) -> T:
        """Apply `change` to the file as it is now, and give the change's result."""
        with locked(self.home, self.lock), storage_errors("write", self.path):
            if self._shared:
                return self._update_shared(change)
            data, result = change(self.read())
            if data is not None:
                self._replace(data)
            return result

    @contextmanager
    def prepared(self, data: bytes) -> Iterator[Callable[[], None]]:
        """Write the file's next bytes beside it, and give a function that puts them in place.

        That last step needs no room on the disk, so it can follow something that cannot be undone.
        """
        with locked(self.home, self.lock), ExitStack() as held:
            with storage_errors("write", self.path):
                target = held.enter_context(slot_of(self._target(), self._guarded_home, create=True))
                staged = self._stage(data, target)

            def put_in_place() -> None:
                with storage_errors("write", self.path):
                    staged.move_to(target)

            try:
                yield put_in_place
            finally:
                with suppress(OSError):
                    staged.remove()

    def remove(self) -> None:
        with (
            locked(self.home, self.lock),
            storage_errors("remove", self.path),
            suppress(FileNotFoundError),
            slot_of(self.path, self._guarded_home) as slot,
        ):
            slot.remove()

    def _replace(self, data: bytes) -> None:
        with slot_of(self._target(), self._guarded_home, create=True) as target:
            self._stage(data, target).move_to(target)
            if self._durable:
                target.sync_folder()

    def _update_shared(self, change: Change[T]) -> T:
        path = self._target()
        if not os.path.lexists(path.parent):
            # A change that refuses, or has nothing to write, must not leave a new folder behind.
            data, result = change(None)
            if data is None:
                return result
            change = _remembering(change, data, result)
        with slot_of(path, self._guarded_home, create=True) as target, ExitStack() as held:
            # Two homes that name one store share no lock file, but they do share its folder.
            with suppress(StorageError):
                held.enter_context(flocked(path.parent, os.O_RDONLY, self.home.lock_wait))
            return Swap(target, change, self._read_finished, lambda data: self._stage(data, target)).run()

    def _target(self) -> Path:
        """The file to replace. Where a link is allowed, that is the file behind it, so that it stays a link."""
        if self._guarded_home and is_in_home(self.path, self.home):
            return self.path
        if self.path.is_symlink():
            return Path(os.path.realpath(self.path))
        return self.path

    def _read_finished(self, slot: Slot) -> bytes | None:
        if self._hand_edited:
            _wait_for_save(slot.status)
        return slot.read()

    def _stage(self, data: bytes, target: Slot) -> Slot:
        if len(data) > disk.FILE_LIMIT:
            raise BadInput(f"{self.path} would pass the limit of 64 MB: remove something first")
        model = None
        if self._keeps_mode:
            model = target.status()
        staged = target.temporary()
        staged.create(data, durable=self._durable, like=model)
        if self._hand_edited:
            # Dated a moment back, our own write is not taken for an editor's unfinished save.
            finished = time.time() - QUIET_SECONDS
            if not data:
                finished = time.time() - QUIET_SECONDS_IF_EMPTY
            os.utime(staged.name, (finished, finished), dir_fd=staged.folder, follow_symlinks=False)
        return staged


def _remembering(change: Change[T], data: bytes, result: T) -> Change[T]:
    """The same change, which need not run again to say what it makes of a missing file."""

    def apply(stored: bytes | None) -> tuple[bytes | None, T]:
        if stored is None:
            return data, result
        return change(stored)

    return apply


def _wait_for_save(look: Callable[[], os.stat_result | None]) -> None:
    deadline = time.monotonic() + LONGEST_SAVE_SECONDS
    while time.monotonic() < deadline and _may_be_half_saved(look()):
        time.sleep(0.01)


def _may_be_half_saved(status: os.stat_result | None) -> bool:
    if status is None:
        return False
    age = abs(time.time() - status.st_mtime)
    if status.st_size == 0:
        return age < QUIET_SECONDS_IF_EMPTY
    return age < QUIET_SECONDS
