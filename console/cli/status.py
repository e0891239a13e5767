"""`celldeck status` and `celldeck sessions`."""

from collections.abc import Callable

import click

from cells.home import Disabled, Home, Refusal, Sessions, duration
from console.cli.options import json_option, pass_home
from console.cli.output import say, say_json, say_table

SHOWN_FACTS = ("id", "client", "project", "branch", "title", "folder", "pane", "last_seen")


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


@click.command()
@json_option
@pass_home
def sessions(home: Home, as_json: bool) -> None:
    """The agent sessions that have used this home, latest first."""
    now, records = home.clock(), sorted(Sessions(home).all().values(), key=lambda record: -record.last_seen)
    if as_json:
        return say_json(
            [{name: getattr(r, name) for name in SHOWN_FACTS} | {"state": r.activity(now)} for r in records]
        )
    if not records:
        say("No sessions yet. Connect an agent with: celldeck connect claude")
    say_table(
        (
            r.id[:12],
            r.client,
            r.project,
            r.branch,
            r.activity(now),
            f"{duration(now - r.last_seen)} ago",
            r.title,
        )
        for r in records
    )
