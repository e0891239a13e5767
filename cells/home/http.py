"""One HTTP exchange with a deadline, a size limit and no redirects. Imports httpx: load on first use."""

import asyncio
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from contextlib import aclosing, asynccontextmanager
from typing import Any

import httpx
from httpx_sse import EventSource
from socksio import SOCKSError

from cells.home.disk import MEGABYTE
from cells.home.errors import ServiceError
from cells.home.jsontext import dump_json
from cells.home.text import host_of

REPLY_LIMIT = 16 * MEGABYTE
EVENT_STREAM = "text/event-stream"
KEPT_HEADERS = ("content-type", "retry-after")


async def exchange(
    url: str,
    body: Any,
    headers: Mapping[str, str],
    seconds: float,
    *,
    method: str = "",
    through_proxy: bool = True,
    is_answer: Callable[[str], bool] | None = None,
) -> httpx.Response:
    """POST `body` as JSON, or GET when it is None. The reply is whole, whatever its status.

    With `is_answer`, an event stream is read only as far as the first event whose data passes that test,
    and that data is the reply's content. A server is free to keep the stream open afterwards.
    """
    try:
        async with (
            asyncio.timeout(seconds),
            open_reply(url, body, headers, method=method, through_proxy=through_proxy) as reply,
        ):
            return await _read(reply, is_answer)
    except TimeoutError:
        raise ServiceError(f"no whole reply from {host_of(url)} within {seconds:g} s") from None


@asynccontextmanager
async def open_reply(
    url: str, body: Any, headers: Mapping[str, str], *, method: str = "", through_proxy: bool = True
) -> AsyncIterator[httpx.Response]:
    """The reply before its body is read. The deadline and the size limit are the caller's to keep."""
    if not all(value.isascii() and value.isprintable() for value in headers.values()):
        raise ServiceError("the credential holds a character that cannot go in a header")
    # A compressed reply could unpack to any size before we see its length.
    headers = {"accept-encoding": "identity", **headers}
    usual_method, content = "GET", None
    if body is not None:
        usual_method, content = "POST", dump_json(body)
        headers["content-type"] = "application/json"
    try:
        client = httpx.AsyncClient(timeout=None, trust_env=through_proxy, verify=_authorities(url))
        async with (
            client,
            client.stream(method or usual_method, url, content=content, headers=headers) as reply,
        ):
            yield reply
    except SOCKSError as error:
        raise ServiceError(
            f"cannot reach {host_of(url)}: the proxy does not speak SOCKS5 ({error})"
        ) from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
        raise ServiceError(f"cannot reach {host_of(url)}: {str(error) or type(error).__name__}") from None


def reply_too_large() -> ServiceError:
    return ServiceError("the reply is over the limit of 16 MB")


def _authorities(url: str) -> ssl.SSLContext | bool:
    """Certificates are always checked.

    Loading the authorities takes longer than a loopback call, so plain HTTP gets a context that trusts none.
    """
    if httpx.URL(url).scheme == "http":
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return True


async def _read(reply: httpx.Response, is_answer: Callable[[str], bool] | None) -> httpx.Response:
    headers = {name: reply.headers[name] for name in KEPT_HEADERS if name in reply.headers}
    is_stream = EVENT_STREAM in headers.get("content-type", "")
    async with aclosing(_pieces(reply)) as pieces:
        if is_answer and is_stream and reply.is_success:
            content = await _first_answer(pieces, is_answer)
            headers["content-type"] = "application/json"
        else:
            content = b"".join([piece async for piece in pieces])
    return httpx.Response(reply.status_code, headers=headers, content=content)


async def _pieces(reply: httpx.Response) -> AsyncGenerator[bytes, None]:
    size = 0
    async for piece in reply.aiter_raw():
        size += len(piece)
        if size > REPLY_LIMIT:
            raise reply_too_large()
        yield piece


async def _first_answer(pieces: AsyncGenerator[bytes, None], is_answer: Callable[[str], bool]) -> bytes:
    async def with_last_event_ended() -> AsyncGenerator[bytes, None]:
        async for piece in pieces:
            yield piece
        yield b"\n\n"  # some servers close the stream without the blank line

    stream = httpx.Response(200, headers={"content-type": EVENT_STREAM}, content=with_last_event_ended())
    async for event in EventSource(stream).aiter_sse():
        if is_answer(event.data):
            return event.data.encode()
    raise ServiceError("the event stream ended without an answer")
