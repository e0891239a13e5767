"""Work off the UI thread. Its failure is shown, and is never fatal."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, Generic, TypeVar

from textual.dom import DOMNode

from cells.home import Refusal
from cells.home.errors import explained

T = TypeVar("T")


def in_worker(
    node: DOMNode,
    work: Callable[[], T],
    done: Callable[[T], object] | None = None,
    refused: Callable[[Refusal], object] | None = None,
) -> None:
    """Run `work` in a thread, then `done` or `refused` on the UI thread. Either may be async."""
    app = node.app

    def show(refusal: Refusal) -> None:
        app.notify(str(refusal), severity="error")

    def attempt() -> None:
        try:
            result = work()
        except Refusal as refusal:
            node.call_later(refused or show, refusal)
        except Exception as error:  # noqa: BLE001
            node.call_later(refused or show, Refusal(explained(error)))
        else:
            if done:
                node.call_later(done, result)

    node.run_worker(attempt, thread=True)


class Cancellable(Generic[T]):
    """A network call as work for `in_worker`: it gets a loop of its own, so slow imports freeze nothing."""

    def __init__(self, call: Callable[[], Coroutine[Any, Any, T]]):
        self._call = call
        self._task: asyncio.Task[T] | None = None
        self._cancelled = False

    def __call__(self) -> T:
        try:
            return asyncio.run(self._run())
        except asyncio.CancelledError:
            raise Refusal("cancelled") from None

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
