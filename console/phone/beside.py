"""Sending while a console is open. It is done in a child process, so that it can never slow the screen."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from cells.home import Home, Refusal, log_fault

LOOK_SECONDS = 1
RESTART_SECONDS = 60


@contextmanager
def sending_beside(home: Home) -> Iterator[None]:
    """While the block lasts and a phone is set up, keep a sender running. Neither end of the block waits."""
    stop = threading.Event()
    if not home.read_only:
        threading.Thread(target=_keep_a_sender, args=(home, stop), name="phone", daemon=True).start()
    try:
        yield
    finally:
        stop.set()


def _keep_a_sender(home: Home, stop: threading.Event) -> None:
    while not stop.wait(LOOK_SECONDS):
        try:
            has_failed = _is_set_up(home) and _run_sender(home, stop) != 0
        except (Refusal, OSError) as error:
            log_fault(home, "phone", str(error))
            has_failed = True
        if has_failed:
            stop.wait(RESTART_SECONDS)


def _is_set_up(home: Home) -> bool:
    from console.views.phone_link import PhoneFile

    return PhoneFile(home).link() is not None


def _run_sender(home: Home, stop: threading.Event) -> int:
    from subprocess import DEVNULL, PIPE, Popen

    command = [sys.executable, "-P", "-m", "console.phone", str(home.root)]
    # It ends when its standard input does, so it cannot outlive us even if we are killed.
    with Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True) as sender:
        while sender.poll() is None and not stop.is_set():
            stop.wait(LOOK_SECONDS)
    return sender.returncode
