"""Locks that every celldeck process honours. The kernel frees them when their holder dies."""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cells.home.errors import Busy, storage_errors
from cells.home.folders import make_private_folder, open_file
from cells.home.location import Home

PRIVATE = "private/"

_held: set[tuple[int, Path]] = set()


@contextmanager
def locked(home: Home, name: str, wait: float | None = None) -> Iterator[None]:
    """Hold the lock `name`, or raise `Busy` after `wait` seconds. A thread may nest the same lock.

    A name that starts with `PRIVATE` is a lock in the private folder, where no jailed agent can hold it.
    """
    home.require_writable()
    if wait is None:
        wait = home.lock_wait
    with flocked(_lock_file(home, name), os.O_RDWR | os.O_CREAT, wait, home=home):
        yield


@contextmanager
def flocked(path: Path, flags: int, wait: float, *, home: Home | None = None) -> Iterator[None]:
    """Hold a lock on any file or folder. With `home`, a link beneath that home is refused."""
    holder = (threading.get_ident(), path)
    if holder in _held:
        yield
        return
    with storage_errors("write in", path.parent):
        descriptor = open_file(path, flags, home)
    try:
        with storage_errors("lock", path):
            _acquire(descriptor, path, wait)
        _held.add(holder)
        yield
    finally:
        _held.discard(holder)
        os.close(descriptor)


def _lock_file(home: Home, name: str) -> Path:
    if not name.startswith(PRIVATE):
        return home.own("locks", f"{name}.lock")
    with storage_errors("write in", home.private()):
        return make_private_folder(home, "locks") / f"{name.removeprefix(PRIVATE)}.lock"


def _acquire(descriptor: int, path: Path, wait: float) -> None:
    deadline = time.monotonic() + wait
    while True:
        try:
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                raise Busy(f"another celldeck process holds {path}: try again") from None
            time.sleep(0.002)
