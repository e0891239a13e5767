"""Where an event comes from, and how it is answered. With this, any process can serve it."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from cells.agent.cells import Cells


class Context(NamedTuple):
    # Gives the client our reply, and returns only once it is written: that is the acknowledgement.
    write: Callable[[bytes], None]
    environment: Mapping[str, str] = {}  # the hook's, as the client set it
    parent: int = 0  # the client's process, or a shell that it started
    is_awaited: Callable[[], bool] = lambda: True  # whether the client still listens
    # Set by a server, which keeps the cells warm for each session and subagent.
    warm_cells: "Callable[[str, str], Cells] | None" = None


class NeedsOwnProcess(Exception):
    """A server does not take this event, and has changed nothing: the hook must serve it itself.

    A server may die at any moment. So it never hands over an answer, and never waits for a decision.
    """
