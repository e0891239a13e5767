"""The `celldeck` command."""

import atexit
import gc


def main() -> None:
    # Starting makes many objects and next to no garbage, and at the exit none is worth collecting.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    from console.cli.root import celldeck

    celldeck(prog_name="celldeck")
