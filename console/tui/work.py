"""Work off the UI thread. Its failure is shown, and is never fatal."""

from collections.abc import Callable
from typing import TypeVar

from textual.dom import DOMNode

from cells.home import Refusal, explained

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
