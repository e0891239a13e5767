"""Reading a whole file, and telling whether it has changed."""

import errno
import os
import stat
from pathlib import Path

from cells.home.errors import DamagedFile, storage_error
from cells.home.folders import open_file
from cells.home.location import Home

MEGABYTE = 1024 * 1024
FILE_LIMIT = 64 * MEGABYTE

Stamp = tuple[int, int, int, int] | None


def stamp(path: str | os.PathLike[str]) -> Stamp:
    """A value that changes when the file does. None for a file that is not there."""
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return None


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def read_bytes(path: Path, limit: int = FILE_LIMIT, *, home: Home | None = None) -> bytes | None:
    """The whole file, or None when it is not there. With `home`, a link beneath that home is refused."""
    try:
        return read_whole(open_file(path, os.O_RDONLY, home), path, limit)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise storage_error("read", path, error) from error


def read_whole(descriptor: int, path: Path, limit: int = FILE_LIMIT) -> bytes:
    """Read an open file and close it. One past `limit` is refused unread."""
    try:
        status = os.fstat(descriptor)
        if stat.S_ISDIR(status.st_mode):
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        if stat.S_ISCHR(status.st_mode) or stat.S_ISBLK(status.st_mode):
            return b""  # a device holds no text of its own, and reading one may never end
        if status.st_size > limit:
            raise DamagedFile(f"{path} is over the limit of {limit // MEGABYTE} MB: make it smaller")
        with open(descriptor, "rb", buffering=0, closefd=False) as file:
            return file.readall() or b""  # a named pipe with nothing in it gives None
    finally:
        os.close(descriptor)


def decode(data: bytes, name: object) -> str:
    """UTF-8 text with its BOM and line ends as they are. `name` says what it is in a refusal."""
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DamagedFile(f"{name} is not UTF-8 (line {line}: {error.reason}): save it as UTF-8") from None
