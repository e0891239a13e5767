"""`celldeck governor replay`."""

from pathlib import Path
from typing import Any

import click

from cells.governor import Governor, Replayed
from cells.home import Home, one_line, plural
from console.cli.options import json_option, pass_home
from console.cli.output import progress, say, say_json


@click.command()
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@json_option
@pass_home
@progress("Replaying", streaming=True)
def replay(home: Home, file: Path, as_json: bool) -> None:
    """Where recorded runs or transcripts would trip. FILE may be a folder. Writes nothing."""
    from cells.agent import replay_runs

    runs = tripped = 0
    for run in replay_runs(file, Governor(home).limits):
        runs += 1
        tripped += bool(run.trips)
        if as_json:
            say_json(_replay_members(run))
            continue
        for trip in run.trips:
            line = f"{run.id} trips at call {trip.at}: {trip.reason}, ending with {trip.hint}"
            say(one_line(line.removesuffix(", ending with ")))
    if not as_json:
        say(f"{tripped} of {plural(runs, 'run')} would trip.")


def _replay_members(run: Replayed) -> dict[str, Any]:
    trips = [{"at": trip.at, "signal": trip.signal, "reason": trip.reason} for trip in run.trips]
    first = next(iter(trips), {})
    return {
        "id": run.id,
        "tripped": bool(trips),
        "at": first.get("at"),
        "reason": first.get("reason"),
        "trips": trips,
    }
