"""Waiting for a screen, a file or a daemon that lags behind its client's events."""

import time
from collections.abc import Iterator


def looks_within(seconds: float, every: float = 0.02) -> Iterator[None]:
    """One turn of a loop for each look. The first comes at once, however short the time."""
    deadline = time.monotonic() + seconds
    yield
    while time.monotonic() < deadline:
        time.sleep(every)
        yield
