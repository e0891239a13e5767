"""Locks that every celldeck process honours. The kernel frees them when their holder dies."""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cells.home.disk import make_folder
from cells.home.errors import Busy, storage_errors
from cells.home.location import Home

PRIVATE = "private/"

_held: set[tuple[int, Path]] = set()


@contextmanager
def locked(home: Home, name: str, wait: float | None = None) -> Iterator[None]:
    """Hold the lock `name`, or raise `Busy` after `wait` seconds. A thread may nest the same lock.

    A name that starts with `PRIVATE` is a lock in the private folder, where no jailed agent can hold it.
    """
    home.require_writable()
    if name.startswith(PRIVATE):
        path = home.private("locks", f"{name.removeprefix(PRIVATE)}.lock")
    else:
        path = home.own("locks", f"{name}.lock")
    with storage_errors("write in", path.parent.parent):
        make_folder(path.parent)
    with flocked(path, os.O_RDWR | os.O_CREAT, home.lock_wait if wait is None else wait):
        yield


@contextmanager
def flocked(path: Path, flags: int, wait: float) -> Iterator[None]:
    holder = (threading.get_ident(), path)
    if holder in _held:
        yield
        return
    with storage_errors("lock", path):
        descriptor = os.open(path, flags, 0o600)
    try:
        with storage_errors("lock", path):
            _acquire(descriptor, path, wait)
        _held.add(holder)
        yield
    finally:
        _held.discard(holder)
        os.close(descriptor)


def _acquire(descriptor: int, path: Path, wait: float) -> None:
    deadline = time.monotonic() + wait
    while True:
        try:
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                raise Busy(f"another celldeck process holds {path}: try again") from None
            time.sleep(0.002)
