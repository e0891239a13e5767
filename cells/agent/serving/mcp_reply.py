"""Adding a session's waiting answers to a reply that goes out over HTTP."""

import asyncio
import json

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from cells.home import Disabled, Refusal
from cells.home.faults import log_fault
from cells.questions import Questions

SCOPE_KEY = "celldeck.reply"
ANSWER_BYTES = 12000
SENDING_SECONDS = 5.0  # the ledger is locked meanwhile


class Reply:
    """Stands between the SDK and the connection for one request.

    A tool call names its session in `reader`. Its reply is then held back, and goes out with that session's
    answers in it. They count as delivered only if the client was still connected and the reply was sent.
    """

    def __init__(self, questions: Questions, scope: Scope, receive: Receive, send: Send):
        self.reader = ""
        self._questions = questions
        self._request = Request(scope, receive)
        self._send = send
        self._start: Message | None = None
        self._body = b""
        scope[SCOPE_KEY] = self

    async def send(self, message: Message) -> None:
        if not self.reader:
            await self._send(message)
        elif message["type"] == "http.response.start":
            self._start = message
        else:
            self._body += message.get("body", b"")

    async def finish(self) -> None:
        """Send what was held back."""
        if self._start and self._is_tool_result():
            await asyncio.to_thread(self._hand_over, asyncio.get_running_loop())
        await self._send_held(self._body)

    def _is_tool_result(self) -> bool:
        try:
            return isinstance(json.loads(self._body)["result"]["content"], list)
        except (ValueError, KeyError, TypeError):
            return False

    def _hand_over(self, loop: asyncio.AbstractEventLoop) -> None:
        try:
            with self._questions.deliver(self.reader, ANSWER_BYTES) as block:
                if block:
                    asyncio.run_coroutine_threadsafe(self._send_with(block), loop).result()
        except (Disabled, OSError):
            pass  # with the client gone or too slow, the answers wait for its next call
        except Refusal as refusal:
            log_fault(self._questions.home, "mcp", str(refusal))

    async def _send_with(self, block: str) -> None:
        # The server drops what is sent to a closed connection without a word, so we must ask first.
        if await self._request.is_disconnected():
            raise ConnectionResetError
        reply = json.loads(self._body)
        reply["result"]["content"].append({"type": "text", "text": block})
        await asyncio.wait_for(self._send_held(json.dumps(reply).encode()), SENDING_SECONDS)

    async def _send_held(self, body: bytes) -> None:
        start, self._start = self._start, None
        if start is None:
            return
        MutableHeaders(scope=start)["content-length"] = str(len(body))
        await self._send(start)
        await self._send({"type": "http.response.body", "body": body})
