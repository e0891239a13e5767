"""A plugin's child process, which brings it the operator's orders: wake, stop, or settle a dialog.

An order arrives at a socket in the private folder, and goes to standard output as a line of JSON. The
plugin's line on standard input goes back: empty once the order is carried out, or else the reason why not.
The process ends when standard input does, so it never outlives its client.
"""

import os
import select
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from cells.home import Home, Refusal
from cells.home.folders import make_private_folder
from cells.home.jsontext import dump_json
from cells.home.sockets import connect_to, listen_at

EXCHANGE_SECONDS = 5.0
LINE_BYTES = 1 << 20


def send_order(home: Home, listener: str, order: dict[str, Any]) -> None:
    """Return once the plugin whose listener has that process id has carried the order out, or refuse."""
    try:
        with connect_to(_socket_of(home, listener), EXCHANGE_SECONDS) as connection:
            connection.sendall(dump_json(order) + b"\n")
            outcome = _line_from(connection)
    except TimeoutError:
        raise Refusal("our plugin in its client does not answer: is it suspended?") from None
    except OSError:
        outcome = b""
    if not outcome:
        raise Refusal("our plugin in its client is not listening")
    if outcome.strip():
        raise Refusal(outcome.decode(errors="replace").strip())


def listen(home: Home) -> None:
    make_private_folder(home, "sockets")
    path = _socket_of(home, str(os.getpid()))
    try:
        with listen_at(path) as listener:
            # The plugin writes only in reply, so input that comes unasked is its end.
            while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
                connection, _ = listener.accept()
                with connection, suppress(OSError):
                    _pass_on(connection)
    finally:
        path.unlink(missing_ok=True)


def _pass_on(connection: socket.socket) -> None:
    connection.settimeout(EXCHANGE_SECONDS)
    order = _line_from(connection)
    # A caller that has given up has told the operator that nothing was done.
    has_gone = select.select([connection], [], [], 0)[0]
    if has_gone or not order.endswith(b"\n"):
        return
    sys.stdout.buffer.write(order)
    sys.stdout.buffer.flush()
    connection.sendall(sys.stdin.buffer.readline(LINE_BYTES))


def _line_from(connection: socket.socket) -> bytes:
    with connection.makefile("rb") as stream:
        return stream.readline(LINE_BYTES)


def _socket_of(home: Home, listener: str) -> Path:
    return home.private("sockets", f"plugin-{listener}")


if __name__ == "__main__":
    listen(Home.find(sys.argv[1]))
