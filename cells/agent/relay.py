"""`python -I -S relay.py SOCKETS PID COMMAND...`: pass a hook event to the agent's own `celldeck mcp`.

That server is warm, so an event costs little more than starting Python. When it does not take the event,
COMMAND, which is the whole hook, runs in this process's place. This file runs as a script with no
site-packages, and each import would cost the agent time, so it has only built-in modules and no rules.

The exchange: the server greets; we send our command line, environment and event; it sends REPLY and the
bytes to print, which we acknowledge, and then DONE.
"""

import _socket
import marshal
import posix
import sys

GREETING, REPLY, ACKNOWLEDGED, DONE, DECLINED = b"g", b"r", b"a", b"d", b"n"
GREETING_SECONDS = 0.2  # a server that is suspended or still starting costs this much
ANSWER_SECONDS = 3.0
LENGTH_BYTES = 8


def socket_name(pid: object) -> str:
    return f"agent-{pid}"


def edition() -> tuple[int, int]:
    """Changes when celldeck is installed again. A server that started before that takes no more events."""
    status = posix.stat(__file__)
    return status.st_ino, status.st_ctime_ns


def send(connection: _socket.socket, data: bytes) -> None:
    connection.sendall(len(data).to_bytes(LENGTH_BYTES) + data)


def receive(connection: _socket.socket) -> bytes:
    return _exactly(connection, int.from_bytes(_exactly(connection, LENGTH_BYTES)))


def _exactly(connection: _socket.socket, count: int) -> bytes:
    data = bytearray()
    while len(data) < count:
        piece = connection.recv(min(count - len(data), 1 << 20))
        if not piece:
            raise ConnectionError("the other end has gone")
        data += piece
    return bytes(data)


def _greeted(folder: str, pid: str) -> _socket.socket | None:
    connection = _socket.socket(_socket.AF_UNIX)
    connection.settimeout(GREETING_SECONDS)
    try:
        working_folder = posix.open(".", posix.O_RDONLY)
        try:
            posix.chdir(folder)  # the whole path may be too long for a socket
            connection.connect(socket_name(pid))
        finally:
            posix.fchdir(working_folder)
        if connection.recv(1) == GREETING:
            return connection
    except OSError:
        pass
    connection.close()
    return None


def _served(connection: _socket.socket, pid: str, command: list[str], event: bytes) -> bool:
    """Whether the event is dealt with. Once we have printed a reply it is, whatever becomes of the server."""
    has_replied = False
    try:
        connection.settimeout(ANSWER_SECONDS)
        send(connection, marshal.dumps((edition(), int(pid), command[1:], posix.environ, event)))
        answer = connection.recv(1)
        if answer == REPLY:
            reply = receive(connection)
            has_replied = True
            sys.stdout.buffer.write(reply)
            sys.stdout.buffer.flush()
            connection.sendall(ACKNOWLEDGED)
            answer = connection.recv(1)
        return has_replied or answer == DONE
    except OSError:
        return has_replied
    finally:
        connection.close()


def _feed_to_standard_input(event: bytes) -> None:
    """We have read the event, so a child writes it into a pipe for the command."""
    reader, writer = posix.pipe()
    if posix.fork() == 0:
        try:
            for descriptor in (reader, 1, 2):
                posix.close(descriptor)
            with open(writer, "wb") as pipe:
                pipe.write(event)
        finally:
            posix._exit(0)
    posix.dup2(reader, 0)
    posix.close(writer)


def main() -> None:
    folder, pid, *command = sys.argv[1:]
    connection = _greeted(folder, pid)
    if connection:
        event = sys.stdin.buffer.read()
        if _served(connection, pid, command, event):
            posix._exit(0)
        _feed_to_standard_input(event)
    posix.execv(command[0], command)


if __name__ == "__main__":
    main()
