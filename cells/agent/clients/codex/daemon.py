"""A connection to Codex's shared daemon: JSON-RPC in WebSocket frames, over a Unix socket."""

import itertools
import json
import queue
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, unix_connect

from cells.agent.clients.shared.transcripts import Row, as_object, objects_in, parsed
from cells.home import Refusal
from cells.home.sockets import connect_to

ANSWER_SECONDS = 5.0
MESSAGE_BYTES = 256 << 20

# A subscriber is sent every token and every byte of output, unless it declines them.
UNWANTED = (
    "item/agentMessage/delta",
    "item/plan/delta",
    "item/commandExecution/outputDelta",
    "item/fileChange/outputDelta",
    "item/reasoning/summaryTextDelta",
    "item/reasoning/summaryPartAdded",
    "item/reasoning/textDelta",
    "turn/diff/updated",
    "thread/tokenUsage/updated",
    "hook/started",
    "hook/completed",
)
GREETING = {
    "clientInfo": {"name": "celldeck", "version": "1"},
    "capabilities": {"experimentalApi": True, "optOutNotificationMethods": UNWANTED},
}


class Unreachable(Refusal):
    """The daemon has gone, or does not answer."""


class Daemon:
    """Any thread may call. The daemon's own requests and notifications wait, in order, for `receive`."""

    def __init__(self, connection: ClientConnection):
        self._connection = connection
        self._numbers = itertools.count(1)
        self._awaited: dict[int, Future[Row]] = {}
        self._incoming: queue.SimpleQueue[Row | None] = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def call(self, method: str, **parameters: Any) -> Row:
        number = next(self._numbers)
        awaited = self._awaited[number] = Future()
        try:
            self._send({"id": number, "method": method, "params": parameters})
            response = awaited.result(ANSWER_SECONDS)
        except TimeoutError:
            raise Unreachable("Codex's daemon does not answer") from None
        finally:
            del self._awaited[number]
        if "error" in response:
            raise Refusal(f"Codex refuses: {as_object(response['error']).get('message')}")
        return as_object(response.get("result"))

    def notify(self, method: str) -> None:
        self._send({"method": method})

    def answer(self, request_id: object, result: Row) -> None:
        self._send({"id": request_id, "result": result})

    def receive(self, seconds: float) -> Row:
        """The next request or notification, or nothing if none comes in time."""
        try:
            message = self._incoming.get(timeout=seconds)
        except queue.Empty:
            return {}
        if message is None:
            raise Unreachable("Codex's daemon has gone")
        return message

    def loaded_threads(self) -> list[str]:
        return [str(thread) for thread in self.call("thread/loaded/list").get("data") or ()]

    def thread(self, thread: str) -> Row:
        return as_object(self.call("thread/read", threadId=thread).get("thread"))

    def latest_turn(self, thread: str) -> Row:
        turns = self.call("thread/turns/list", threadId=thread, limit=1, itemsView="notLoaded")
        return next(iter(objects_in(turns.get("data"))), {})

    def say(self, thread: str, text: str, **settings: Any) -> None:
        """Start a turn with the text, or add it to the running one. No command in the text is acted on."""
        self.call("turn/start", threadId=thread, input=[{"type": "text", "text": text}], **settings)

    def _send(self, message: Row) -> None:
        try:
            self._connection.send(json.dumps(message))
        except (OSError, WebSocketException):
            raise Unreachable("Codex's daemon has gone") from None

    def _read(self) -> None:
        with suppress(OSError, WebSocketException):
            for frame in self._connection:
                message = as_object(parsed(frame))
                if "method" in message:
                    self._incoming.put(message)
                    continue
                with suppress(KeyError, TypeError):  # its caller has given up
                    self._awaited[message["id"]].set_result(message)
        self._incoming.put(None)


@contextmanager
def connected(socket: str) -> Iterator[Daemon]:
    """Leaving the block ends every subscription, and disturbs no dialog."""
    try:
        connection = unix_connect(
            sock=connect_to(Path(socket).resolve(), ANSWER_SECONDS),
            compression=None,
            max_size=MESSAGE_BYTES,
            open_timeout=ANSWER_SECONDS,
            close_timeout=0.1,
        )
    except (OSError, WebSocketException):
        raise Unreachable("Codex's daemon cannot be reached") from None
    with connection:
        daemon = Daemon(connection)
        daemon.call("initialize", **GREETING)
        daemon.notify("initialized")
        yield daemon
