"""A file's name in a folder that is held open, and the system calls that a write is made of."""

import errno
import functools
import os
import stat
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cells.home.disk import MEGABYTE, Stamp, read_whole, stamp_of
from cells.home.folders import hand_over, open_folder, open_inside
from cells.home.location import Home

TEMPORARY_SUFFIX = ".celldeck-tmp"
_NO_SWAP_HERE = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EPERM)


class Slot:
    """The place of one file, which need not exist. No method follows a link, and all may raise `OSError`."""

    def __init__(self, folder: int, path: Path):
        self.folder = folder
        self.path = path
        self.name = path.name

    def temporary(self) -> "Slot":
        """Always the same name, so that what a killed writer left behind goes at the next write."""
        return Slot(self.folder, self.path.with_name(f".{self.name}{TEMPORARY_SUFFIX}"))

    def status(self) -> os.stat_result | None:
        try:
            return os.lstat(self.name, dir_fd=self.folder)
        except FileNotFoundError:
            return None

    def stamp(self) -> Stamp:
        status = self.status()
        if status is None:
            return None
        return stamp_of(status)

    def read(self) -> bytes | None:
        try:
            return read_whole(open_inside(self.folder, self.name, os.O_RDONLY), self.path)
        except FileNotFoundError:
            return None

    def create(self, data: bytes, *, durable: bool = True, like: os.stat_result | None = None) -> None:
        """Make the file anew, whole or not at all. It is 0600, or has the mode and owner of `like`."""
        self.remove()
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        try:
            with open(open_inside(self.folder, self.name, flags), "wb") as file:
                hand_over(file.fileno(), like or os.fstat(self.folder))
                if like:
                    os.fchmod(file.fileno(), stat.S_IMODE(like.st_mode))
                file.write(data)
                file.flush()
                if durable:
                    os.fsync(file.fileno())
        except OSError:
            with suppress(OSError):
                self.remove()
            raise

    def overwrite(self, data: bytes) -> None:
        """Write into the file that is there. Not atomic, so only for a file that cannot be replaced."""
        with open(open_inside(self.folder, self.name, os.O_WRONLY), "wb") as file:
            file.write(data)
            file.truncate()
            os.fsync(file.fileno())

    def move_to(self, target: "Slot") -> None:
        os.replace(self.name, target.name, src_dir_fd=self.folder, dst_dir_fd=target.folder)

    def link_to(self, target: "Slot") -> None:
        """Unlike a move, this fails if the target exists."""
        os.link(
            self.name, target.name, src_dir_fd=self.folder, dst_dir_fd=target.folder, follow_symlinks=False
        )

    def swap_with(self, other: "Slot") -> bool:
        """Exchange the two files atomically. False where the system or the file system cannot."""
        code = _exchange()(self.folder, os.fsencode(self.name), other.folder, os.fsencode(other.name))
        if code and code not in _NO_SWAP_HERE:
            raise OSError(code, os.strerror(code))
        return code == 0

    def remove(self) -> None:
        """Unlink the file, if it is there. Freeing a large one takes milliseconds, which the caller is spared."""
        with suppress(FileNotFoundError):
            if os.lstat(self.name, dir_fd=self.folder).st_size < MEGABYTE:
                os.unlink(self.name, dir_fd=self.folder)
                return
            last_holder = open_inside(self.folder, self.name, os.O_RDONLY)  # it is freed when this closes
            try:
                os.unlink(self.name, dir_fd=self.folder)
            finally:
                _close_later(last_holder)

    def sync_folder(self) -> None:
        os.fsync(self.folder)


@contextmanager
def slot_of(path: Path, home: Home | None, *, create: bool = False) -> Iterator[Slot]:
    """The path's slot. With `create` its folder is made; without, a missing one raises `FileNotFoundError`."""
    folder = open_folder(path.parent, home, create=create)
    try:
        yield Slot(folder, path)
    finally:
        os.close(folder)


def _close_later(descriptor: int) -> None:
    closing = threading.Timer(0.1, os.close, [descriptor])  # any sooner, and the caller's fsync waits for it
    closing.daemon = True
    try:
        closing.start()
    except RuntimeError:  # the interpreter is exiting, or has no thread to spare
        os.close(descriptor)


@functools.cache
def _exchange() -> Callable[[int, bytes, int, bytes], int]:
    """The system's atomic swap, as a function that gives 0 or an error number."""
    import ctypes

    libc = ctypes.CDLL(None, use_errno=True)
    rename = getattr(libc, "renameatx_np" if sys.platform == "darwin" else "renameat2", None)
    exchange_flag = 2  # RENAME_EXCHANGE on Linux, RENAME_SWAP on macOS

    def call(first_folder: int, first: bytes, second_folder: int, second: bytes) -> int:
        if rename is None:
            return errno.ENOSYS
        if rename(first_folder, first, second_folder, second, exchange_flag) != 0:
            return ctypes.get_errno()
        return 0

    return call
