"""Talking to a server through the official SDK, which is slow to import: load on first use."""

import logging
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from mcp import Client, MCPError, types

from cells.fleet.answers import Answer, failed
from cells.fleet.definition import Definition
from cells.fleet.offers import Offer, arguments_of
from cells.fleet.program import Program
from cells.fleet.transports import Wire
from cells.home.text import one_line

T = TypeVar("T")

MOST_PAGES = 100

# The SDK logs each failure with a traceback; we report it once, in one line.
logging.getLogger("mcp.client").addHandler(logging.NullHandler())
logging.getLogger("mcp.client").propagate = False


class Session:
    def __init__(self, client: Client):
        self._client = client

    async def offers(self) -> list[Offer]:
        offers: list[Offer] = []
        cursor = None
        for _ in range(MOST_PAGES):
            page = await self._client.list_tools(cursor=cursor)
            offers += map(_offer, page.tools)
            cursor = page.next_cursor
            if not cursor:
                break
        return offers

    async def call(self, tool: str, arguments: dict[str, Any]) -> Answer:
        result = await self._client.call_tool(tool, arguments)
        answer = _answer(result)
        if result.is_error:
            raise failed(answer.text())
        return answer


Use = Callable[[Session], Awaitable[T]]


async def with_address(wire: Wire, definition: Definition, use: Use[T]) -> T:
    mode = "legacy" if definition.sse else "auto"
    async with _client(wire.over_http(definition), mode) as client:
        return await use(Session(client))


async def with_program(wire: Wire, program: Program, use: Use[T]) -> T:
    """Opens with the older handshake, because older programs die of the newer one or never answer it."""
    greeted = False
    try:
        async with _client(wire.over_pipes(program), "legacy") as client:
            greeted = True
            return await use(Session(client))
    except* MCPError:
        if greeted or program.process.poll() is not None:
            raise
    async with _client(wire.over_pipes(program), "auto") as client:
        return await use(Session(client))


def _client(transport: Any, mode: str) -> Client:
    return Client(transport, mode=mode, validate_tool_results=False, cache=None)


def _offer(tool: types.Tool) -> Offer:
    hints = tool.annotations or types.ToolAnnotations()
    # A tool's destructive hint means something only if the tool is not read-only.
    changes_things = hints.read_only_hint is False or (hints.destructive_hint and not hints.read_only_hint)
    description = one_line(tool.description or tool.title or "")
    return Offer(tool.name, description, arguments_of(tool.input_schema), bool(changes_things))


def _answer(result: types.CallToolResult) -> Answer:
    answer = Answer(structured=result.structured_content)
    for block in result.content:
        if isinstance(block, types.TextContent):
            answer.texts.append(block.text)
        elif isinstance(block, types.ResourceLink):
            link = block.model_dump(mode="json", by_alias=True, exclude_none=True, exclude={"type"})
            answer.resources.append({"title": block.name, **link})
        elif isinstance(block, types.EmbeddedResource):
            resource = {"uri": str(block.resource.uri)}
            if isinstance(block.resource, types.TextResourceContents):
                answer.embedded.append(block.resource.text)
                resource["text"] = block.resource.text
            answer.resources.append(resource)
        else:
            answer.media.append(block.mime_type)
    return answer
