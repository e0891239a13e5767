"""`celldeck status`."""

import click

from cells.home import Home
from console.cli.options import json_option, pass_home
from console.cli.output import say, say_json
from console.views.status import counts_of, status_line


@click.command()
@json_option
@pass_home
def status(home: Home, as_json: bool) -> None:
    """One line of counts, for a tmux status bar."""
    counts = counts_of(home)
    if as_json:
        say_json(counts)
    else:
        say(status_line(counts))
