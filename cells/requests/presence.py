"""Whether a console is open. Where our waiting would hide a client's own dialog, we wait only then."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager

from cells.home.errors import storage_errors
from cells.home.folders import make_folder
from cells.home.location import Home
from cells.home.locks import PRIVATE, locked

LOCK_FILE = "console.lock"


@contextmanager
def console_open(home: Home) -> Iterator[None]:
    """Every console that can answer holds this, and the kernel lets go of it if the console dies."""
    path = home.private(LOCK_FILE)
    with storage_errors("write", path):
        make_folder(path.parent)
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        yield
    finally:
        os.close(descriptor)


def is_console_open(home: Home) -> bool:
    """Whether some process is within `console_open`. Askers take turns, or one would pass for a console."""
    with locked(home, f"{PRIVATE}presence"):
        try:
            with open(home.private(LOCK_FILE), "rb") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
    return False
