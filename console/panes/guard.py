"""Keeps a held or late key from acting on a row that the operator has not seen."""

import time
from collections.abc import Callable

from textual.timer import Timer
from textual.widget import Widget

PAUSE_SECONDS = 0.75
MOVING_OR_ANSWERING = "jkax123456789"


class KeyGuard:
    def __init__(self, owner: Widget, changed: Callable[[], None]):
        self._owner = owner
        self._changed = changed
        self._timer: Timer | None = None
        self._text_until = 0.0
        self._is_text = False

    @property
    def paused(self) -> bool:
        return self._timer is not None

    def pause(self) -> None:
        """Turn the guarded keys off, or start the wait again."""
        self._set(self._owner.set_timer(PAUSE_SECONDS, self.resume))

    def resume(self) -> None:
        self._set(None)

    def expect_text(self) -> None:
        """A key that was off would have opened a text box, so the operator may now type as if it had."""
        self._text_until, self._is_text = time.monotonic() + PAUSE_SECONDS, False

    def drops_as_text(self, character: str | None) -> bool:
        """Whether this key is part of such typing, which must not run as commands."""
        if character is None or time.monotonic() > self._text_until:
            self._text_until = 0.0
            return False
        self._is_text |= character not in MOVING_OR_ANSWERING
        if self._is_text:
            self._text_until = time.monotonic() + PAUSE_SECONDS
            self.pause()
        return self._is_text

    def _set(self, timer: Timer | None) -> None:
        running, self._timer = self._timer, timer
        if running:
            running.stop()
        if (running is None) != (timer is None):
            self._changed()
