"""The file system calls under every read and write."""

import errno
import functools
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from cells.home.errors import DamagedFile, storage_errors

MEGABYTE = 1024 * 1024
FILE_LIMIT = 64 * MEGABYTE

Stamp = tuple[int, int, int, int] | None


def stamp(path: str | os.PathLike[str]) -> Stamp:
    """A value that changes when the file does. None for a file that is not there."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def read_bytes(path: Path, limit: int = FILE_LIMIT) -> bytes | None:
    """The whole file, or None when it is not there. One past `limit` is refused unread."""
    with storage_errors("read", path):
        try:
            # Without O_NONBLOCK, a named pipe in the file's place would hang its reader.
            with open(path, "rb", buffering=0, opener=lambda p, f: os.open(p, f | os.O_NONBLOCK)) as file:
                if os.fstat(file.fileno()).st_size > limit:
                    raise DamagedFile(f"{path} is over the limit of {limit // MEGABYTE} MB: make it smaller")
                return file.readall()
        except FileNotFoundError:
            return None


def decode(data: bytes, name: object) -> str:
    """UTF-8 text with its BOM and line ends as they are. `name` says what it is in a refusal."""
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DamagedFile(f"{name} is not UTF-8 (line {line}: {error.reason}): save it as UTF-8") from None


def make_folder(path: Path) -> None:
    """Like `mkdir -p`, but every folder that it creates is 0700."""
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(0o700, exist_ok=True)


def write_durably(path: Path, data: bytes, mode: int) -> None:
    path.unlink(missing_ok=True)
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        os.fchmod(file.fileno(), mode)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def discard(path: Path) -> None:
    """Unlink a file, if it is there. Freeing a large one takes milliseconds, which the caller is spared."""
    with suppress(FileNotFoundError):
        if path.stat().st_size < MEGABYTE:
            return path.unlink()
        last_holder = os.open(path, os.O_RDONLY)  # the kernel frees the file when this closes
        try:
            path.unlink()
        finally:
            _close_later(last_holder)


def sync_folder(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def swap(first: Path, second: Path) -> bool:
    """Exchange two files atomically. False where the system or the file system cannot."""
    code = _exchange()(bytes(first), bytes(second))
    if code and code not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EPERM):
        raise OSError(code, os.strerror(code))
    return not code


def _close_later(descriptor: int) -> None:
    closing = threading.Timer(0.1, os.close, [descriptor])  # any sooner, and the caller's fsync waits for it
    closing.daemon = True
    try:
        closing.start()
    except RuntimeError:  # the interpreter is exiting, or has no thread to spare
        os.close(descriptor)


@functools.cache
def _exchange() -> Callable[[bytes, bytes], int]:
    import ctypes

    libc = ctypes.CDLL(None, use_errno=True)
    exchange, working_folder = 2, -100  # RENAME_EXCHANGE (RENAME_SWAP on macOS), AT_FDCWD

    def call(first: bytes, second: bytes) -> int:
        if sys.platform == "darwin":
            failed = libc.renamex_np(first, second, exchange)
        elif hasattr(libc, "renameat2"):
            failed = libc.renameat2(working_folder, first, working_folder, second, exchange)
        else:
            return errno.ENOSYS
        return ctypes.get_errno() if failed else 0

    return call
