# Written by celldeck connect, which also replaces and removes this file.
"""The way to celldeck. When that is missing or slow, Hermes goes on without it."""

import json
import os
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

SETTINGS = {}  # type: dict[str, Any]

ANSWER_SECONDS = 10
REST_SECONDS = 60  # after celldeck was too slow, it is left alone for this long


def is_installed() -> bool:
    return os.path.exists(SETTINGS["hook"][0])


class Link:
    """Sends events, and keeps the child process that brings orders."""

    def __init__(self, carry_out: Callable[[dict[str, Any]], str]):
        self._carry_out = carry_out
        self._listener: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()
        self._rests_until = 0.0

    def ask(self, event: dict[str, Any]) -> dict[str, Any]:
        """celldeck's reply to one event, or {}."""
        if time.monotonic() < self._rests_until:
            return {}
        command = [*SETTINGS["relay"], str(os.getpid()), *SETTINGS["hook"]]
        with suppress(Exception):
            sender = {"cwd": os.getcwd(), "pid": os.getpid(), "listener": self._listening()}
            data = json.dumps(sender | event, default=str).encode()
            try:
                printed = subprocess.run(
                    command, input=data, capture_output=True, timeout=ANSWER_SECONDS
                ).stdout
            except subprocess.TimeoutExpired as slow:
                self._rests_until = time.monotonic() + REST_SECONDS
                printed = slow.stdout or b""
            return dict(json.loads(printed))
        return {}

    def _listening(self) -> int:
        with self._starting:
            if self._listener is None or (self._listener.poll() or 0) < 0:  # or it was killed
                pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
                self._listener = subprocess.Popen(
                    SETTINGS["listener"], stdin=pipe, stdout=pipe, stderr=nowhere, start_new_session=True
                )
                threading.Thread(target=self._take_orders, args=[self._listener], daemon=True).start()
            return self._listener.pid

    def _take_orders(self, listener: Any) -> None:
        """Each is answered with one line: empty, or why it failed."""
        for line in listener.stdout:
            try:
                outcome = self._carry_out(json.loads(line))
            except Exception as error:  # noqa: BLE001
                outcome = f"this version of Hermes does not allow it: {error!r}"
            with suppress(OSError):
                listener.stdin.write(f"{outcome}\n".encode(errors="replace"))
                listener.stdin.flush()
