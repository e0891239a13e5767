"""Opening the console in this terminal."""

import sys

from cells.home import Home, Refusal


def open_console(home: Home, only: str | None = None) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise Refusal("the console needs a terminal: see celldeck --help for what works without one")
    from console.app import Celldeck

    app = Celldeck(home, only)
    app.run()
    sys.exit(app.return_code)
