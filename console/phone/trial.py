"""Trying the whole way: a notice to the phone, and its tap back."""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import suppress

from cells.home import ServiceError
from console.phone.ntfy import Message, Ntfy, TurnedDown
from console.views.phone_link import Link

TITLE = "celldeck"
RECONNECT_SECONDS = 2


async def try_link(link: Link, seconds: float, sent: Callable[[], object]) -> None:
    """Return once the notice's button has been tapped. A sender that runs meanwhile does not know its code."""
    ntfy, sequence, code = Ntfy(link), secrets.token_hex(8), secrets.token_hex(16)
    await ntfy.publish(sequence, Message(TITLE, "This is a test. Tap the button.", {code: "It works"}))
    sent()
    try:
        await asyncio.wait_for(_tap(ntfy, code), seconds)
    except TimeoutError:
        with suppress(ServiceError):
            await ntfy.withdraw(sequence)
        raise ServiceError(
            f"no tap came within {seconds:g} s: check that the phone has subscribed, "
            "and that the server lets anyone write to the reply topic"
        ) from None
    with suppress(ServiceError):
        await ntfy.publish(sequence, Message(TITLE, "Your tap arrived.", is_quiet=True))


class _Tapped(Exception):
    """Ends the stream."""


async def _tap(ntfy: Ntfy, code: str) -> None:
    def hear(text: str) -> None:
        if text.strip() == code:
            raise _Tapped

    while True:
        try:
            await ntfy.listen(lambda: None, hear)
        except _Tapped:
            return
        except TurnedDown:
            raise
        except ServiceError:
            await asyncio.sleep(RECONNECT_SECONDS)
