"""Opening the console in this terminal."""

import os
import signal
import sys

from cells.home import Home, Refusal


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise Refusal("the console needs a terminal: see celldeck --help for what works without one")


def open_console(home: Home, only: str | None = None, banner: str = "") -> None:
    require_terminal()
    for ending in (signal.SIGTERM, signal.SIGHUP):  # so that the terminal is restored, and files are tidied
        signal.signal(ending, lambda number, frame: sys.exit(128 + number))
    # An exported size would win over the terminal's own, at every resize too.
    os.environ.pop("COLUMNS", None)
    os.environ.pop("LINES", None)
    os.environ.setdefault("TEXTUAL_FPS", "144")  # a change waits for the next frame; idle frames cost nothing
    from console.tui.app import Celldeck

    app = Celldeck(home, only, banner)
    try:
        app.run()
    finally:
        app.stop_watching()
    sys.exit(app.return_code)
