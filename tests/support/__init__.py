"""What tests of several packages share."""

import json
import sys
import threading
import time
from pathlib import Path

FIXTURES = Path(__file__).parent.parent / "fixtures"
CELLDECK = str(Path(sys.executable).with_name("celldeck"))
CELLDECK_HOOK = str(Path(sys.executable).with_name("celldeck-hook"))

SAMPLE_NOW = 1798884300  # 2027-01-02 10:05 UTC


class Clock:
    def __init__(self, now=SAMPLE_NOW):
        self.now = now

    def __call__(self):
        return self.now


def configure(home, config):
    home.root.mkdir(parents=True, exist_ok=True)
    home.config.write_text(json.dumps(config))


def tree(folder):
    """Every path under a folder with its bytes, for showing that nothing changed."""
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


def wait_for_timers():
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.join(5)


def eventually(check, seconds=20):
    """Wait for another process. Gives what `check` gave."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result
