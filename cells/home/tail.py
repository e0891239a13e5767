"""Reading a log of any size from any place, in either direction, and following it as it grows."""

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
    file.seek(start)
    while data := file.readline(LINE_LIMIT + 1):
        too_long = len(data) > LINE_LIMIT and not data.endswith(b"\n")
        while too_long and not data.endswith(b"\n") and (more := file.readline(CHUNK)):
            data = more
        end = file.tell()
        yield RawLine(start, end, None if too_long else data, data.endswith(b"\n"))
        start = end


def lines_before(file: BinaryIO, end: int | None = None) -> Iterator[RawLine]:
    """The lines that end by `end`, latest first."""
    position = end = file.seek(0, os.SEEK_END) if end is None else min(end, file.seek(0, os.SEEK_END))
    held = b""  # the bytes from `position` to `end`, or their start once the line is past the limit
    ended = not end or os.pread(file.fileno(), 1, end - 1) == b"\n"
    while end:
        # The byte at end - 1 is this line's own break.
        cut = held.rfind(b"\n", 0, max(end - position - 1, 0)) + 1
        if not cut and position:
            step = min(CHUNK, position)
            position -= step
            held = (
                os.pread(file.fileno(), step, position) + held[: min(end - position - step, LINE_LIMIT + 1)]
            )
            continue
        start = position + cut
        yield RawLine(
            start, end, held[cut : end - position] if end - start <= LINE_LIMIT + ended else None, ended
        )
        end, ended = start, True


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
                with suppress(FileNotFoundError):
                    # Unbuffered bytes would be slow, and buffered ones stale, so each drain wraps it anew.
                    self._file = open(open_file(self._path, os.O_RDONLY, self._home), "rb", buffering=0)  # noqa: SIM115
                    self._closer = weakref.finalize(self, self._file.close)
                if self._file:
                    yield from self._drain(self._file)

    def close(self) -> None:
        if self._file:
            self._closer()
            self._file = None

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
