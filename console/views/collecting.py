"""When Python's garbage collector runs: hardly at all while a command starts, and often once it stays."""

import gc

WHILE_STARTING, WHILE_STAYING = 1_000_000, 2000


def collect_seldom() -> None:
    """Starting makes many objects and next to no garbage."""
    gc.set_threshold(WHILE_STARTING)


def collect_often() -> None:
    """For a command that stays all day. What its start made stays too, so the collector need not look at it."""
    if gc.get_threshold()[0] == WHILE_STARTING:
        gc.freeze()
        gc.set_threshold(WHILE_STAYING)
