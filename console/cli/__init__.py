"""The `celldeck` command."""

import atexit
import gc
import io
import sys

from console.views.collecting import collect_seldom


def main() -> None:
    collect_seldom()
    atexit.register(gc.freeze)  # at the exit, nothing is worth collecting
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    from console.cli.root import celldeck

    celldeck(prog_name="celldeck")
