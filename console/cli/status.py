"""`celldeck status`."""

from collections.abc import Callable

import click

from cells.home import Disabled, Home, Refusal
from console.cli.options import json_option, pass_home
from console.cli.output import say, say_json


def _waiting(home: Home) -> int:
    from cells.questions import Questions

    return len(Questions(home).board().waiting)


def _stuck(home: Home) -> int:
    from cells.governor import Governor

    return len(Governor(home).stuck())


def _new(home: Home) -> int:
    from cells.fleet import Fleet

    return sum(
        len(watch.backlog)
        for watch in Fleet(home).store.records.read().values()
        if not isinstance(watch, Refusal)
    )


COUNTS: dict[str, Callable[[Home], int]] = {"waiting": _waiting, "stuck": _stuck, "new": _new}


@click.command()
@json_option
@pass_home
def status(home: Home, as_json: bool) -> None:
    """One line of counts, for a tmux status bar."""
    counts: dict[str, int | None] = {}
    for name, count in COUNTS.items():
        try:
            counts[name] = count(home)
        except Disabled:
            continue
        except Refusal:
            counts[name] = None
    if as_json:
        return say_json(counts)
    line = " · ".join(f"{'?' if count is None else count} {name}" for name, count in counts.items())
    say(f"{line} (see celldeck doctor)" if None in counts.values() else line)
