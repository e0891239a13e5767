"""Reading a log of any size from any place, in either direction, and following it as it grows."""

import io
import os
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from cells.home.disk import MEGABYTE
from cells.home.errors import storage_errors
from cells.home.folders import open_file
from cells.home.location import Home

LINE_LIMIT = MEGABYTE
CHUNK = 64 * 1024
MARK_BYTES = 128
LONGEST_BREAK = len(b"\r\n")


class RawLine(NamedTuple):
    start: int
    end: int  # where the next line starts
    data: bytes | None  # None for a line past the limit
    ended: bool = True  # whether it has its line break yet


@contextmanager
def opened(path: Path, *, home: Home | None = None) -> Iterator[BinaryIO]:
    """The log, or an empty one when there is none. With `home`, a link beneath that home is refused."""
    with storage_errors("read", path):
        try:
            descriptor = open_file(path, os.O_RDONLY, home)
        except FileNotFoundError:
            descriptor = os.open(os.devnull, os.O_RDONLY)
        try:
            with open(descriptor, "rb", closefd=False) as file:
                yield file
        finally:
            os.close(descriptor)


def lines_from(file: BinaryIO, start: int) -> Iterator[RawLine]:
    """The lines from `start` on. A line ends in LF, CRLF or CR."""
    file.seek(start)
    held = b""  # the last line so far, which the next chunk may continue
    dropped = 0  # how much of that line we let go, because it is past the limit
    while chunk := file.read(CHUNK):
        *whole, held = (held + chunk).splitlines(keepends=True)
        for data in whole:
            line = _line(start, data, dropped)
            yield line
            start, dropped = line.end, 0
        held, dropped = _within_limit(held, dropped)
    if held:
        yield _line(start, held, dropped)


def lines_before(file: BinaryIO, end: int | None = None, most_bytes: int | None = None) -> Iterator[RawLine]:
    """The lines that end by `end`, latest first. It stops once it has gone back `most_bytes`."""
    size = file.seek(0, os.SEEK_END)
    if end is None or end > size:
        end = size
    position = end_at_first = end
    held = b""  # the earliest line so far, which may start in the chunk before
    dropped = 0
    while position:
        if most_bytes is not None and end_at_first - position >= most_bytes:
            return
        step = min(max(CHUNK, len(held)), position)  # so that a long line is not split again at every chunk
        position -= step
        chunk = os.pread(file.fileno(), step, position)
        if len(chunk) < step:
            return  # the file was truncated under us
        if dropped and b"\n" not in chunk and b"\r" not in chunk:
            dropped += step  # looking for a byte is many times faster than splitting
            continue
        held, *whole = (chunk + held).splitlines(keepends=True)
        for data in reversed(whole):
            line = _line(end - dropped - len(data), data, dropped)
            yield line
            end, dropped = line.start, 0
        held, dropped = _within_limit(held, dropped)
    if held:
        yield _line(0, held, dropped)


def _within_limit(held: bytes, dropped: int) -> tuple[bytes, int]:
    """Of a line that is past the limit, keep only enough to tell how it ends."""
    if len(held) <= LINE_LIMIT + LONGEST_BREAK:
        return held, dropped
    return held[-LONGEST_BREAK:], dropped + len(held) - LONGEST_BREAK


def _line(start: int, data: bytes, dropped: int) -> RawLine:
    end = start + dropped + len(data)
    ended = data[-1] in b"\r\n"
    if dropped or (len(data) > LINE_LIMIT and len(data.rstrip(b"\r\n")) > LINE_LIMIT):
        return RawLine(start, end, None, ended)
    return RawLine(start, end, data, ended)


def append_line(path: Path, line: bytes, *, home: Home | None = None) -> None:
    """Add a line in one write, on a line of its own even after a half-written one."""
    flags = os.O_RDWR | os.O_APPEND | os.O_CREAT
    with storage_errors("write", path), open(open_file(path, flags, home), "a+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        if size and os.pread(file.fileno(), 1, size - 1) != b"\n":
            line = b"\n" + line
        file.write(line + b"\n")
        os.fsync(file.fileno())


class Follower:
    """Gives each new line once, through truncation and rotation.

    `is_whole` says whether a last line that lacks its line break is complete all the same.
    """

    def __init__(
        self, path: Path, start: int, is_whole: Callable[[bytes], bool], *, home: Home | None = None
    ):
        self._home = home
        self._path = path
        self._is_whole = is_whole
        self._file: BinaryIO | None = None
        self.offset = start
        self._mark: bytes | None = None
        self.restarts = 0

    def read(self) -> Iterator[RawLine]:
        with storage_errors("read", self._path):
            if self._file:
                yield from self._drain(self._file)  # what was added just before a rotation
                if not self._is_current(self._file):
                    self.close()
                    self._restart()
            if not self._file:
                self._open()
                if self._file:
                    yield from self._drain(self._file)

    def close(self) -> None:
        if self._file:
            self._closer()
            self._file = None

    def _open(self) -> None:
        with suppress(FileNotFoundError):
            # Buffered bytes would go stale between reads, so each drain wraps this in a buffer of its own.
            self._file = io.FileIO(open_file(self._path, os.O_RDONLY, self._home))
            self._closer = weakref.finalize(self, self._file.close)

    def _drain(self, raw: BinaryIO) -> Iterator[RawLine]:
        # A file that was truncated may have grown back past our place, so size alone cannot tell.
        if self._mark not in (None, self._read_mark(raw)):
            self._restart()
        try:
            with open(raw.fileno(), "rb", closefd=False) as file:
                for line in lines_from(file, self.offset):
                    if not (line.ended or (line.data and self._is_whole(line.data))):
                        break
                    self.offset = line.end
                    yield line
        finally:
            self._mark = self._read_mark(raw)

    def _read_mark(self, file: BinaryIO) -> bytes:
        length = min(self.offset, MARK_BYTES)
        return os.pread(file.fileno(), length, 0) + os.pread(file.fileno(), length, self.offset - length)

    def _is_current(self, file: BinaryIO) -> bool:
        try:
            return os.path.samestat(os.fstat(file.fileno()), self._path.stat())
        except FileNotFoundError:
            return False

    def _restart(self) -> None:
        self.offset, self._mark = 0, None
        self.restarts += 1
