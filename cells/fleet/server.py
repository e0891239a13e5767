"""Calling a watch's MCP server through the official SDK, which is slow to import: load on first use."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent, Tool

from cells.home.errors import Refusal, ServiceError
from cells.home.http import REPLY_LIMIT, reply_too_large
from cells.home.masking import MASK, excerpt
from cells.home.text import host_of

T = TypeVar("T")

MOST_PAGES = 100

# The SDK logs each failure with a traceback; we report it once, in one line.
logging.getLogger("mcp.client").addHandler(logging.NullHandler())
logging.getLogger("mcp.client").propagate = False


@dataclass
class Server:
    url: str
    token: str = field(repr=False)
    seconds: float
    _status: int = 0
    _too_large: bool = False

    async def tools(self) -> list[Tool]:
        return await self._connected(_all_tools)

    async def read(self, tool: str, arguments: dict[str, Any], *, trusted: bool) -> Any:
        """The tool's answer. Unless `trusted`, one that the server says can change things is not called."""

        async def call(client: Client) -> Any:
            if not trusted:
                _check_harmless(tool, await _all_tools(client))
            result = await client.call_tool(tool, arguments)
            texts = [block.text for block in result.content if isinstance(block, TextContent)]
            if result.is_error:
                raise ServiceError(f"{tool} failed: {self.shown(' '.join(texts))}")
            return texts if result.structured_content is None else [result.structured_content]

        return await self._connected(call)

    async def _connected(self, use: Callable[[Client], Awaitable[T]]) -> T:
        if not (self.token.isascii() and self.token.isprintable()):
            raise ServiceError("the token holds a character that cannot go in a header")
        headers = {"accept-encoding": "identity"} | (
            {"authorization": f"Bearer {self.token}"} if self.token else {}
        )
        try:
            async with (
                asyncio.timeout(self.seconds),
                httpx2.AsyncClient(
                    headers=headers, timeout=None, event_hooks={"response": [self._inspect]}
                ) as http,
                Client(
                    streamable_http_client(self.url, http_client=http, max_sse_event_size=None),
                    validate_tool_results=False,
                    cache=None,
                ) as client,
            ):
                return await use(client)
        except Exception as error:  # noqa: BLE001
            raise self._explained(error) from None

    async def _inspect(self, response: httpx2.Response) -> None:
        self._status = response.status_code if response.request.method == "POST" else self._status
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Bounded(response.stream, self)

    def _explained(self, error: BaseException) -> Refusal:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        host = host_of(self.url)
        if self._too_large:
            return reply_too_large()
        if isinstance(error, Refusal):
            return error
        if isinstance(error, TimeoutError):
            return ServiceError(f"no whole reply from {host} within {self.seconds:g} s")
        if self._status >= 300:
            hint = ": check the token" if self._status in (401, 403) else ""
            return ServiceError(f"{host} answered HTTP {self._status}{hint}")
        return ServiceError(f"cannot read from {host}: {self.shown(str(error) or type(error).__name__)}")

    def shown(self, text: str) -> str:
        """What the server said, fit to show: it may have echoed the token."""
        return excerpt(text.replace(self.token, MASK) if self.token else text, 300)


class _Bounded(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, server: Server):
        self._stream = stream
        self._server = server

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for piece in self._stream:
            if (size := size + len(piece)) > REPLY_LIMIT:
                self._server._too_large = True
                raise reply_too_large()
            yield piece

    async def aclose(self) -> None:
        await self._stream.aclose()


def changes_things(tool: Tool) -> bool:
    hints = tool.annotations
    return hints is not None and (hints.read_only_hint is False or hints.destructive_hint is True)


async def _all_tools(client: Client) -> list[Tool]:
    tools: list[Tool] = []
    cursor = None
    for _ in range(MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools += page.tools
        if not (cursor := page.next_cursor):
            break
    return tools


def _check_harmless(name: str, tools: list[Tool]) -> None:
    tool = next((tool for tool in tools if tool.name == name), None)
    if tool is None:
        others = excerpt(", ".join(tool.name for tool in tools if not changes_things(tool)), 300)
        raise ServiceError(
            f"the server has no tool {excerpt(name, 80)}; it can read with: {others or 'nothing'}"
        )
    if changes_things(tool):
        raise ServiceError(
            f"its server says that {name} is not read-only: only the operator can watch it, by fleet add"
        )
