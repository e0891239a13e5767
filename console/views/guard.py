"""Keeps a held or late key from acting on a row that the operator has not seen."""

import time

PAUSE_SECONDS = 0.75
TYPING_SECONDS = 5


class KeyGuard:
    def __init__(self) -> None:
        self._paused_until = 0.0
        self._typing_until = 0.0
        self._has_typed = False

    @property
    def seconds_left(self) -> float:
        return max(max(self._paused_until, self._typing_until) - time.monotonic(), 0)

    @property
    def paused(self) -> bool:
        return self.seconds_left > 0

    @property
    def expects_text(self) -> bool:
        return time.monotonic() < self._typing_until

    def pause(self) -> None:
        """Turn the guarded keys off, or start the wait again."""
        self._paused_until = time.monotonic() + PAUSE_SECONDS

    def resume(self) -> None:
        self._paused_until = self._typing_until = 0.0

    def expect_text(self) -> None:
        """A key that was off would have opened a text box, so the operator may now type as if it had."""
        self._typing_until = time.monotonic() + TYPING_SECONDS
        self._has_typed = False

    def drops_as_text(self, key: str, is_printable: bool) -> bool:
        """Whether this key is part of such typing, which must not run as commands.

        The typing ends after a few quiet seconds, or at any key that is not text. The Enter that would
        have sent it is dropped with it.
        """
        if not self.expects_text:
            return False
        if is_printable or key == "backspace":
            self.expect_text()
            self._has_typed = True
            return True
        self._typing_until = 0.0
        return key == "enter" and self._has_typed
