"""One HTTP exchange with a deadline, a size limit and no redirects. Imports httpx: load on first use."""

import asyncio
from collections.abc import Mapping
from typing import Any

import httpx

from cells.home.disk import MEGABYTE
from cells.home.errors import ServiceError
from cells.home.jsontext import dump_json
from cells.home.text import host_of

REPLY_LIMIT = 16 * MEGABYTE


async def exchange(
    url: str, body: Any, headers: Mapping[str, str], seconds: float, *, through_proxy: bool = True
) -> httpx.Response:
    """POST `body` as JSON, or GET when it is None. The reply is whole, whatever its status."""
    if not all(value.isascii() and value.isprintable() for value in headers.values()):
        raise ServiceError("the credential holds a character that cannot go in a header")
    # A compressed reply could unpack to any size before we see its length.
    headers = {"accept-encoding": "identity", **headers}
    if body is not None:
        headers["content-type"] = "application/json"
    method, content = ("GET", None) if body is None else ("POST", dump_json(body))
    try:
        verify = url.startswith("https")  # loading the certificates takes longer than a loopback call
        client = httpx.AsyncClient(timeout=None, trust_env=through_proxy, verify=verify)
        async with (
            asyncio.timeout(seconds),
            client,
            client.stream(method, url, content=content, headers=headers) as reply,
        ):
            data = bytearray()
            async for piece in reply.aiter_raw():
                data += piece
                if len(data) > REPLY_LIMIT:
                    raise reply_too_large()
    except TimeoutError:
        raise ServiceError(f"no whole reply from {host_of(url)} within {seconds:g} s") from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
        raise ServiceError(f"cannot reach {host_of(url)}: {str(error) or type(error).__name__}") from None
    kept = {name: reply.headers[name] for name in ("content-type", "retry-after") if name in reply.headers}
    return httpx.Response(reply.status_code, headers=kept, content=bytes(data))


def reply_too_large() -> ServiceError:
    return ServiceError("the reply is over the limit of 16 MB")
