"""Calling a disk verb from async code."""

from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


async def in_thread(work: Callable[..., T], *arguments: Any) -> T:
    import asyncio  # slow to import, and a hook or `status` never comes here

    return await asyncio.to_thread(work, *arguments)
