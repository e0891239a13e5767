"""Carrying a decision to the process that waits for it, over that request's socket.

The holder takes one decision, and only for the very content that it listed. It confirms only after the
client has been given the reply, so a confirmed decision has counted, and has counted once.
"""

import json
import os
import select
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from cells.home.errors import Conflict, Refusal, storage_errors
from cells.home.jsontext import dump_json
from cells.home.location import Home
from cells.home.sockets import connect_to, listen_at
from cells.requests.request import Decision, Request
from cells.requests.store import Requests, socket_of

LOOK_EVERY = 0.1
EXCHANGE_SECONDS = 5.0
MESSAGE_BYTES = 1 << 20
TAKEN = "taken"


class Hold:
    def __init__(self, requests: Requests, request: Request, listener: socket.socket):
        self.request = request
        self._requests, self._listener = requests, listener
        self.stays_listed = False

    def leave_listed(self, request: Request) -> None:
        """List `request` in this one's place, with no holder, and leave it there when the hold ends."""
        self._requests.revise(request._replace(holder=0))
        self.stays_listed = True

    def is_open(self) -> bool:
        return self._requests.is_open(self.request)

    def wait(self, pass_on: Callable[[Decision], None], still_wanted: Callable[[], bool]) -> bool:
        """Give the operator's decision to `pass_on`. False if the request closed, or was no longer wanted."""
        while True:
            has_caller = select.select([self._listener], [], [], LOOK_EVERY)[0]
            if not (self.is_open() and still_wanted()):
                return False
            if has_caller and self._take(pass_on):
                return True

    def _take(self, pass_on: Callable[[Decision], None]) -> bool:
        connection, _ = self._listener.accept()
        with connection:
            connection.settimeout(EXCHANGE_SECONDS)
            try:
                decision = self._decision_from(connection)
            except (OSError, ValueError, TypeError, Refusal) as error:
                with suppress(OSError):
                    connection.sendall(str(error).encode())
                return False
            try:
                pass_on(decision)
            except Refusal as refusal:  # the client would not take it, so the request stays
                with suppress(OSError):
                    connection.sendall(str(refusal).encode())
                return False
            self._requests.close(self.request)
            with suppress(OSError):
                connection.sendall(TAKEN.encode())
            return True

    def _decision_from(self, connection: socket.socket) -> Decision:
        with connection.makefile("rb") as stream:
            fingerprint, verb, message, answers = json.loads(stream.readline(MESSAGE_BYTES))
        if fingerprint != self.request.fingerprint:
            raise Conflict(f"{self.request.id} is not what you were shown: look at it again")
        # A caller that has given up has told the operator that nothing was decided.
        if select.select([connection], [], [], 0)[0]:
            raise Conflict("the caller has gone")
        decision = Decision(verb, message, tuple(map(tuple, answers)))
        self.request.check(decision)
        return decision


@contextmanager
def held(home: Home, request: Request) -> Iterator[Hold]:
    """List a `named` request as one that this process waits on, until the block ends."""
    requests, path = Requests(home), socket_of(home, request)
    request = request._replace(holder=os.getpid())
    with storage_errors("listen at", path):
        listener = listen_at(path)
    hold = Hold(requests, request, listener)
    try:
        requests.put(request)
        yield hold
    finally:
        listener.close()
        path.unlink(missing_ok=True)
        if not hold.stays_listed:
            requests.close(request)


def send_to_holder(home: Home, request: Request, decision: Decision) -> None:
    """Return once the agent's client has the decision, or refuse."""
    try:
        with connect_to(socket_of(home, request), EXCHANGE_SECONDS) as connection:
            connection.sendall(dump_json([request.fingerprint, *decision]) + b"\n")
            answer = connection.recv(MESSAGE_BYTES).decode(errors="replace")
    except TimeoutError:
        raise Conflict(f"the agent does not take the decision on {request.id}: is it suspended?") from None
    except OSError:
        answer = ""
    if answer != TAKEN:
        raise Conflict(answer or too_late(request))


def too_late(request: Request) -> str:
    return f"{request.id} has been answered already, or its agent no longer waits"
