"""Keeps a held or late key from answering a question that the operator has not seen."""

from collections.abc import Callable

from textual.timer import Timer
from textual.widget import Widget

PAUSE_SECONDS = 0.75


class AnswerGuard:
    def __init__(self, owner: Widget, changed: Callable[[], None]):
        self._owner = owner
        self._changed = changed
        self._timer: Timer | None = None

    @property
    def paused(self) -> bool:
        return self._timer is not None

    def pause(self) -> None:
        """Turn the answer keys off, or start the wait again."""
        self._set(self._owner.set_timer(PAUSE_SECONDS, self.resume))

    def resume(self) -> None:
        self._set(None)

    def _set(self, timer: Timer | None) -> None:
        running, self._timer = self._timer, timer
        if running:
            running.stop()
        if (running is None) != (timer is None):
            self._changed()
