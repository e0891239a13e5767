"""Unix sockets in the private folder."""

import contextlib
import os
import socket
import threading
from collections.abc import Callable
from pathlib import Path

from cells.home.folders import make_folder

PATH_LIMIT = 100  # macOS takes 104 bytes, and Linux 108
BACKLOG = 128

_changing_folder = threading.Lock()


def listen_at(path: Path) -> socket.socket:
    """Listen at `path`, in place of whatever was there."""
    make_folder(path.parent)
    path.unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    _at(path, listener, listener.bind)
    listener.listen(BACKLOG)
    return listener


def connect_to(path: Path, seconds: float) -> socket.socket:
    """A connection on which every call gives up after `seconds`."""
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(seconds)
    _at(path, connection, connection.connect)
    return connection


def _at(path: Path, end: socket.socket, call: Callable[[str], None]) -> None:
    """Bind or connect. A path that is too long for a socket is reached from within its folder."""
    try:
        if len(os.fsencode(path)) <= PATH_LIMIT:
            call(str(path))
            return
        with _changing_folder, contextlib.chdir(path.parent):
            call(path.name)
    except OSError:
        end.close()
        raise
