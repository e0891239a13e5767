"""ntfy's HTTP interface. Both we and the phone only make outgoing connections."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from cells.home import ServiceError, exchange, json_object, one_line, open_reply
from console.views.phone_link import Link

EXCHANGE_SECONDS = 10
# The server sends a keep-alive every 45 seconds, so a stream that is silent for this long has been lost.
SILENCE_SECONDS = 100
LONGEST_LINE = 1 << 16
QUIET, LOUD = 2, 4  # ntfy's priorities
TOO_MANY, NOT_PERMITTED = 429, (401, 403)


class Message(NamedTuple):
    title: str
    text: str
    buttons: Mapping[str, str] = {}  # labels, by the code that each button posts
    is_quiet: bool = False


class TurnedDown(ServiceError):
    """The server answered, with a status other than success."""

    def __init__(self, link: Link, status: int, headers: Mapping[str, str], cause: str = ""):
        super().__init__(_refusal_words(link, status, cause))
        self.status = status
        self.retry_after = 0
        with suppress(ValueError):
            self.retry_after = int(headers.get("retry-after", ""))


class Ntfy:
    def __init__(self, link: Link):
        self._link = link
        self._through_proxy = not link.is_loopback
        self._headers = {}
        if link.token:
            self._headers["authorization"] = f"Bearer {link.token}"

    async def publish(self, sequence: str, message: Message) -> None:
        """A second message with the same `sequence` takes the place of the first."""
        # A button has no token, because every reader of the topic is shown all of a button.
        button = {"action": "http", "url": self._link.reply_url, "method": "POST", "clear": True}
        body = {
            "topic": self._link.topic,
            "sequence_id": sequence,
            "title": message.title,
            "message": message.text,
            "priority": QUIET if message.is_quiet else LOUD,
            "actions": [button | {"label": label, "body": code} for code, label in message.buttons.items()],
        }
        receipt = await self._request("POST", f"{self._link.server}/", body)
        if "id" not in receipt:
            raise ServiceError(f"{self._link.host} does not answer as ntfy does: check the address")

    async def withdraw(self, sequence: str) -> None:
        try:
            await self._request("DELETE", f"{self._link.url}/{sequence}")
        except TurnedDown as refusal:
            # An older server cannot withdraw, and that must not hold up other notices.
            if refusal.status not in (400, 404, 405):
                raise

    async def listen(self, opened: Callable[[], object], heard: Callable[[str], object]) -> None:
        """Give `heard` the text of each reply, until the stream ends, which is always a `ServiceError`.

        It starts with all the replies that the server still holds. A code works once, so hearing one again
        does no harm, and there is no place in the stream that a restart could lose.
        """
        url = f"{self._link.reply_url}/json?since=all"
        with suppress(TimeoutError):
            async with (
                asyncio.timeout(EXCHANGE_SECONDS) as patience,
                open_reply(url, None, self._headers, through_proxy=self._through_proxy) as reply,
            ):
                if not reply.is_success:
                    raise TurnedDown(self._link, reply.status_code, reply.headers)
                unfinished = b""
                async for piece in reply.aiter_raw():
                    patience.reschedule(asyncio.get_running_loop().time() + SILENCE_SECONDS)
                    *lines, unfinished = (unfinished[-LONGEST_LINE:] + piece).split(b"\n")
                    for event in map(json_object, lines):
                        if event.get("event") == "open":
                            opened()
                        elif event.get("event") == "message":
                            heard(str(event.get("message")))
        raise ServiceError(f"lost the stream of replies from {self._link.host}")

    async def _request(self, method: str, url: str, body: object = None) -> dict[str, Any]:
        reply = await exchange(
            url, body, self._headers, EXCHANGE_SECONDS, method=method, through_proxy=self._through_proxy
        )
        members = json_object(reply.content)
        if not reply.is_success:
            raise TurnedDown(self._link, reply.status_code, reply.headers, str(members.get("error") or ""))
        return members


def _refusal_words(link: Link, status: int, cause: str) -> str:
    if status in NOT_PERMITTED and link.token:
        cause = "the token is wrong, or its user may not use our topics"
    elif status in NOT_PERMITTED:
        cause = "it wants a token: run celldeck phone setup again with --token"
    elif status == TOO_MANY:
        cause = cause or "its allowance is used up for now"
    elif 300 <= status < 400:
        cause = "it redirects: run celldeck phone setup again with the address that it leads to"
    return f"{link.host} answered {status}: {one_line(cause, 200)}".removesuffix(": ")
