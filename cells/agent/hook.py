"""`celldeck-hook CLIENT [--home DIR]`: one event on standard input. It never harms the agent.

Clients take exit status 2 for "block the user's prompt", so this uses no argument parser and exits 0
whatever happens. The one exception is `--wake`, for which 2 is how Claude Code is woken.
"""

import gc
import itertools
import os
import sys
from contextlib import suppress
from dataclasses import replace

from cells.agent.clients import CLIENTS, client_named
from cells.agent.clients.call import Call
from cells.home import BadInput, Home
from cells.home.disk import FILE_LIMIT
from cells.home.errors import explained
from cells.home.jsontext import parse_json

LOCK_WAIT = 1.0
USAGE = f"usage: celldeck-hook {'|'.join(CLIENTS)} [--home DIR] < EVENT.json"


def main() -> None:
    gc.disable()  # the process is gone before a collection could pay off
    status = run(sys.argv[1:])
    with suppress(Exception):
        sys.stdout.flush()
    os._exit(status)  # everything is on disk, and tearing the interpreter down would only cost time


def run(arguments: list[str]) -> int:
    words = [
        word
        for argument in arguments
        for word in (argument.split("=", 1) if argument[:2] == "--" else [argument])
    ]
    directory = dict(itertools.pairwise(words)).get("--home")
    client = next((word for word in words if word in CLIENTS), "")
    home = None
    try:
        if {"-h", "--help"} & set(words) or sys.stdin.isatty():
            sys.stdout.write(f"{USAGE}\n")
            return 0
        home = replace(Home.find(directory), lock_wait=LOCK_WAIT)
        if not client:
            raise BadInput(USAGE)
        call = Call(home, _read_event())
        if "--wake" in words:
            from cells.agent.clients.claude.waiter import wait_to_wake

            return wait_to_wake(call)
        client_named(client).part("events").handle(call)
    except BaseException as error:  # noqa: BLE001
        with suppress(BaseException):
            from cells.home.faults import log_fault

            log_fault(home or Home.find(), f"{client} hook".strip(), explained(error))
    return 0


def _read_event() -> dict[str, object]:
    data = sys.stdin.buffer.read(FILE_LIMIT + 1)
    if len(data) > FILE_LIMIT:
        while sys.stdin.buffer.read(1 << 20):  # so that the client's write does not fail
            pass
        raise BadInput("the hook's input is over the limit of 64 MB")
    if not isinstance(event := parse_json(data, "the hook's input"), dict):
        raise BadInput("the hook's input is not a JSON object")
    return event
