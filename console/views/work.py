"""A network call as work for a face's worker."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, Generic, TypeVar

from cells.home import Refusal

T = TypeVar("T")


class Cancelled(Refusal):
    """The operator gave the call up, so nothing has failed."""


class Cancellable(Generic[T]):
    """The call gets a loop of its own, so slow imports freeze nothing."""

    def __init__(self, call: Callable[[], Coroutine[Any, Any, T]]):
        self._call = call
        self._task: asyncio.Task[T] | None = None
        self._cancelled = False

    def __call__(self) -> T:
        try:
            return asyncio.run(self._run())
        except asyncio.CancelledError:
            raise Cancelled("cancelled") from None

    def cancel(self) -> None:
        self._cancelled = True
        if self._task:
            with suppress(RuntimeError):  # it has just finished
                self._task.get_loop().call_soon_threadsafe(self._task.cancel)

    async def _run(self) -> T:
        self._task = asyncio.current_task()
        if self._cancelled:
            raise asyncio.CancelledError
        return await self._call()
