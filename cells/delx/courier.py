"""Sending a kept capsule from a process of its own, so that no agent waits for the network.

A thread or a task would not do: a hook's process ends as soon as it has replied.
"""

import subprocess
import sys
import threading
from contextlib import suppress

from cells.delx.capsules import Kept
from cells.delx.verbs import Delx
from cells.home import Home, Refusal
from cells.home.errors import storage_errors
from cells.home.locks import PRIVATE, locked

LONGEST_QUEUE_SECONDS = 300


def send_later(home: Home, kept: Kept) -> None:
    """Start the sender and return at once. If it fails or is killed, the capsule stays unsent."""
    # -P keeps the agent's working folder off the import path.
    command = [sys.executable, "-P", "-m", "cells.delx.courier", str(home.root), kept.id]
    with storage_errors("start a sender for", home.root):
        # A client waits for every holder of its hook's pipes, and may kill the hook's whole process group.
        sender = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    threading.Thread(target=sender.wait, daemon=True).start()  # or a long-lived server would gather zombies


def send_now(home: Home, id: str) -> None:
    """One sender at a time, so that an older capsule cannot arrive after the one that replaces it."""
    import asyncio

    delx = Delx(home)
    with suppress(Refusal), locked(home, f"{PRIVATE}delx-courier", LONGEST_QUEUE_SECONDS):
        for kept in delx.unsent():
            if kept.id == id:
                asyncio.run(delx.send(kept))  # a failure is recorded on the capsule


if __name__ == "__main__":
    send_now(Home.find(sys.argv[1]), sys.argv[2])
