"""`celldeck-hook CLIENT [--home DIR]`: one event on standard input. It never harms the agent.

Clients take exit status 2 for "block the user's prompt", so this uses no argument parser and exits 0
whatever happens. The one exception is `--wake`, for which 2 is how a client is woken.
"""

import gc
import os
import select
import signal
import sys
from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO, NamedTuple, NoReturn

from cells.agent.clients import CLIENTS
from cells.agent.context import Context
from cells.agent.events import LOCK_WAIT, log_hook_fault, serve_event
from cells.home import BadInput, Home
from cells.home.disk import FILE_LIMIT

WAKE_STATUS = 2
USAGE = f"usage: celldeck-hook {'|'.join(CLIENTS)} [--home DIR] < EVENT.json"


class Options(NamedTuple):
    client: str
    directory: str | None
    wakes: bool
    wants_help: bool


def main() -> None:
    gc.disable()  # the process is gone before a collection could pay off
    signal.signal(signal.SIGTERM, _leave)
    status = run(sys.argv[1:])
    with suppress(Exception):
        sys.stdout.flush()
    os._exit(status)  # everything is on disk, and tearing the interpreter down would only cost time


def run(arguments: list[str]) -> int:
    options = read_options(arguments)
    home = None
    try:
        if options.wants_help or sys.stdin.isatty():
            sys.stdout.write(f"{USAGE}\n")
            return 0
        data = _read_event()
        home = replace(Home.find(options.directory), lock_wait=LOCK_WAIT)
        if not options.client:
            raise BadInput(USAGE)
        if not options.wakes:
            serve_event(home, options.client, data, _context(sys.stdout.buffer))
        elif serve_event(home, options.client, data, _context(sys.stderr.buffer), "waiter"):
            return WAKE_STATUS
    except (SystemExit, KeyboardInterrupt):
        pass
    except BaseException as error:  # noqa: BLE001
        with suppress(Exception):
            log_hook_fault(home or Home.find(), options.client, error)
    return 0


def read_options(arguments: list[str]) -> Options:
    words: list[str] = []
    for argument in arguments:
        if argument.startswith("--"):
            words += argument.split("=", 1)
        else:
            words.append(argument)
    directory = None
    if "--home" in words[:-1]:
        directory = words.pop(words.index("--home") + 1)
    client = next((word for word in words if word in CLIENTS), "")
    return Options(client, directory, "--wake" in words, "-h" in words or "--help" in words)


def _context(output: BinaryIO) -> Context:
    parent = os.getppid()

    def write(data: bytes) -> None:
        output.write(data)
        output.flush()

    def is_awaited() -> bool:
        gc.enable()  # only a hook that waits asks this, and that one may live for days
        hangup = select.poll()
        hangup.register(output, select.POLLHUP)
        has_hung_up = any(flags & (select.POLLHUP | select.POLLERR) for _, flags in hangup.poll(0))
        return os.getppid() == parent and not has_hung_up

    return Context(write, os.environ, parent, is_awaited)


def _read_event() -> bytes:
    data = sys.stdin.buffer.read(FILE_LIMIT + 1)
    while sys.stdin.buffer.read(1 << 20):  # past the limit; read on, so that the client's write does not fail
        pass
    return data


def _leave(number: int, frame: object) -> NoReturn:
    """A client ends a waiting hook with SIGTERM. Unwinding takes its request off the board."""
    raise SystemExit
