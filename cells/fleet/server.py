"""A watch's MCP server: one connection a call, under one deadline, with every failure put in one line."""

import asyncio
import os
import re
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Any, TypeVar

from cells.fleet.answers import Answer, Unreadable
from cells.fleet.definition import Definition
from cells.fleet.offers import Offer, offer_named
from cells.fleet.program import GRACE_SECONDS, Program, running
from cells.home.errors import NotFound, Refusal, ServiceError
from cells.home.masking import MASK, excerpt
from cells.home.text import host_of

if TYPE_CHECKING:
    from cells.fleet.session import Session
    from cells.fleet.transports import Wire

T = TypeVar("T")

WORDS_CHARS = 300
SHORTEST_SECRET = 6


class Server:
    def __init__(self, definition: Definition, seconds: float):
        """`definition` has its variables filled in."""
        self._definition = definition
        self._seconds = seconds
        self.name = host_of(definition.url)
        if definition.command:
            self.name = os.path.basename(definition.command[0])

    async def tools(self) -> list[Offer]:
        return await self._connected(lambda session: session.offers())

    async def read(self, tool: str, arguments: dict[str, Any], *, trusted: bool) -> Answer:
        """The tool's answer. Unless `trusted`, one that the server says can change things is not called."""

        async def call(session: "Session") -> Answer:
            if not trusted:
                _check_harmless(tool, await session.offers())
            return await session.call(tool, arguments)

        return await self._connected(call)

    def failure(self, unreadable: Unreadable) -> ServiceError:
        return ServiceError(f"{unreadable}: {self.shown(unreadable.words) or 'no reason given'}")

    def shown(self, text: str) -> str:
        """What the server said, fit to show and to store: it may have echoed a credential."""
        return excerpt(self.without_secrets(text), WORDS_CHARS)

    def without_secrets(self, text: str) -> str:
        for value in self._definition.headers.values():
            text = _hidden(text, value.removeprefix("Bearer "))
        for value in self._definition.variables.values():
            if not value.startswith("/"):
                text = _hidden(text, value)
        return text

    async def _connected(self, use: Callable[["Session"], Awaitable[T]]) -> T:
        async with AsyncExitStack() as cleanup:
            program = None
            if self._definition.command:
                program = await cleanup.enter_async_context(running(self._definition))
            # The program starts up while the SDK is imported.
            from cells.fleet import session, transports

            wire = transports.Wire()
            try:
                async with asyncio.timeout(self._seconds):
                    if program:
                        return await session.with_program(wire, program, use)
                    return await session.with_address(wire, self._definition, use)
            except Exception as error:  # noqa: BLE001
                raise await self._explained(error, wire, program) from None

    async def _explained(self, error: BaseException, wire: "Wire", program: Program | None) -> Refusal:
        from cells.home.http import reply_too_large

        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if wire.too_large:
            return reply_too_large()
        if isinstance(error, Unreadable):
            return self.failure(error)
        if isinstance(error, Refusal):
            return error
        cause = str(error) or type(error).__name__
        if isinstance(error, TimeoutError):
            return ServiceError(
                f"no whole reply from {self.name} within {self._seconds:g} s{self._said(program)}"
            )
        if program and re.search(r"(?i)closed", cause) and await program.ends_within(GRACE_SECONDS):
            status = program.process.returncode
            return ServiceError(
                f"{self.name} ended with status {status} before it answered{self._said(program)}"
            )
        if wire.status in (401, 403):
            return ServiceError(f"{self.name} answered HTTP {wire.status}: check the token")
        if wire.status >= 300:
            return ServiceError(f"{self.name} answered HTTP {wire.status}")
        return ServiceError(f"cannot read from {self.name}: {self.shown(cause)}")

    def _said(self, program: Program | None) -> str:
        if program is None or not program.last_words():
            return ""
        return f": {self.shown(program.last_words())}"


def _hidden(text: str, secret: str) -> str:
    if len(secret) < SHORTEST_SECRET:
        return text
    return text.replace(secret, MASK)


def _check_harmless(name: str, offers: list[Offer]) -> None:
    try:
        offer = offer_named(name, offers)
    except NotFound as refusal:
        raise ServiceError(str(refusal)) from None
    if offer.changes_things:
        raise ServiceError(
            f"its server says that {name} is not read-only: only the operator can watch it, by fleet add"
        )
