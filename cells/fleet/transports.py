"""The ways to a server, for the official SDK's client. Each holds a reply to the size limit."""

import asyncio
import ipaddress
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from typing import Any

import anyio
import httpx2
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from cells.fleet.definition import Definition
from cells.fleet.program import Program
from cells.home.errors import ServiceError
from cells.home.http import REPLY_LIMIT, reply_too_large


class Wire:
    """One connection. It notes what the SDK's errors leave out."""

    def __init__(self) -> None:
        self.status = 0
        self.too_large = False

    @asynccontextmanager
    async def over_http(self, definition: Definition) -> AsyncIterator[Any]:
        if definition.sse:
            events = sse_client(
                definition.url,
                httpx_client_factory=lambda *_, **__: self._http_client(definition),
                max_sse_event_size=None,
            )
            async with events as streams:
                yield streams
        else:
            async with (
                self._http_client(definition) as http,
                streamable_http_client(definition.url, http_client=http, max_sse_event_size=None) as streams,
            ):
                yield streams

    @asynccontextmanager
    async def over_pipes(self, program: Program) -> AsyncIterator[Any]:
        """The SDK's own stdio transport has no size limit, and leaves a server's children running."""
        loop = asyncio.get_running_loop()
        output = asyncio.StreamReader(limit=REPLY_LIMIT)
        reading, _ = await loop.connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(output), _own_copy(program.process.stdout, "rb")
        )
        writing, _ = await loop.connect_write_pipe(asyncio.Protocol, _own_copy(program.process.stdin, "wb"))
        to_client, from_server = anyio.create_memory_object_stream[SessionMessage | Exception]()
        to_server, from_client = anyio.create_memory_object_stream[SessionMessage]()
        with closing(reading), closing(writing), to_client, from_server, to_server, from_client:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._receive, output, to_client)
                tasks.start_soon(_send, from_client, writing)
                yield from_server, to_server
                tasks.cancel_scope.cancel()

    async def _receive(
        self, output: asyncio.StreamReader, to_client: MemoryObjectSendStream[SessionMessage | Exception]
    ) -> None:
        with to_client, suppress(anyio.BrokenResourceError):
            while not output.at_eof():
                try:
                    line = await output.readline()
                except ValueError:
                    self.too_large = True
                    return
                try:
                    message = jsonrpc_message_adapter.validate_json(line.decode(errors="replace"))
                except ValueError:
                    continue  # many servers print a banner or their log here
                await to_client.send(SessionMessage(message))

    def _http_client(self, definition: Definition) -> httpx2.AsyncClient:
        for name, value in definition.headers.items():
            if not (value.isascii() and value.isprintable()):
                raise ServiceError(f"the token or header {name} holds a character that cannot go in a header")
        direct = None
        if _is_loopback(httpx2.URL(definition.url).host):
            direct = httpx2.AsyncHTTPTransport()  # a proxy would get the token, and reach another machine
        return httpx2.AsyncClient(
            # A compressed reply could unpack to any size before we see its length.
            headers={**definition.headers, "accept-encoding": "identity"},
            timeout=None,
            transport=direct,
            event_hooks={"response": [self._inspect]},
        )

    async def _inspect(self, response: httpx2.Response) -> None:
        if response.request.method == "POST" or not self.status:
            self.status = response.status_code
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Bounded(response.stream, self)


class _Bounded(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, wire: Wire):
        self._stream = stream
        self._wire = wire

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for piece in self._stream:
            size += len(piece)
            if size > REPLY_LIMIT:
                self._wire.too_large = True
                raise reply_too_large()
            yield piece

    async def aclose(self) -> None:
        await self._stream.aclose()


async def _send(from_client: MemoryObjectReceiveStream[SessionMessage], pipe: asyncio.WriteTransport) -> None:
    async for sent in from_client:
        pipe.write(sent.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")


def _own_copy(pipe: Any, mode: str) -> Any:
    """asyncio closes the pipe that it is given, but the program's pipes must outlast a failed handshake."""
    return open(os.dup(pipe.fileno()), mode, buffering=0)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
