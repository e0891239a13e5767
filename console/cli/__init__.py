"""The `celldeck` command."""

import atexit
import gc
import io
import sys


def main() -> None:
    # Starting makes many objects and next to no garbage, and at the exit none is worth collecting.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    from console.cli.root import celldeck

    celldeck(prog_name="celldeck")
