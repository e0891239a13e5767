"""What the cards of one board share: the way to act, and what has been answered so far."""

from collections.abc import Callable
from typing import Any, TypeVar

from cells.agent import Waits
from cells.questions import Identity, Questions
from console.views.view import View

T = TypeVar("T")


class Acting:
    def __init__(self, view: View[Any, Any]):
        self.view = view
        self.face = view.face
        self.clock = view.home.clock
        self.questions = Questions(view.home)
        self.is_busy = False
        self.just_ended: Identity | None = None  # what `u` means until the selection is moved by hand
        # For a client's questions, by the wait's id: the answers so far, and the options ticked since.
        self.answers: dict[str, list[tuple[str, ...]]] = {}
        self.ticked: dict[str, set[str]] = {}

    def settle(self, verb: Callable[[], T], done: Callable[[T], object]) -> None:
        """Run a verb that ends a wait. The answer keys are off until it has, and for a moment more."""

        def finish(then: Callable[[Any], object], outcome: object) -> None:
            self.is_busy = False
            self.view.guard.pause()
            then(outcome)

        self.is_busy = True
        self.face.perform(
            verb, lambda result: finish(done, result), lambda refusal: finish(self.face.complain, refusal)
        )

    def with_waits(self, verb: Callable[[Waits], T]) -> Callable[[], T]:
        """The verb, as work for a worker."""
        return lambda: verb(Waits(self.view.home))

    def forget_all_but(self, wait_ids: set[str]) -> None:
        self.answers = {name: given for name, given in self.answers.items() if name in wait_ids}
        self.ticked = {name: ticks for name, ticks in self.ticked.items() if name in wait_ids}
