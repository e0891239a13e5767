"""`celldeck connect` and `celldeck disconnect`."""

import difflib
from collections.abc import Callable
from pathlib import Path

import click

from cells.agent import CLIENTS, Connection, FileChange
from cells.home import Home, abbreviate, mask
from console.cli.options import pass_home
from console.cli.output import say


def client_options(verb: Callable[..., None]) -> Callable[..., None]:
    verb = pass_home(verb)
    verb = click.option("--dry-run", is_flag=True, help="Show the change, and make none.")(verb)
    verb = click.option("--project", is_flag=True, help="This folder's settings, not the user's.")(verb)
    return click.argument("client", type=click.Choice(CLIENTS))(verb)


@click.command()
@client_options
def connect(home: Home, client: str, project: bool, dry_run: bool) -> None:
    """Give an agent client our hooks and MCP server."""
    connection = _connection(home, client, project)
    name = connection.adapter.title
    changes = connection.connect(dry_run=dry_run)
    problems = connection.problems()
    _show(changes, dry_run)
    if problems:
        for problem in problems:
            say(f"{name} will not work with celldeck yet: {problem.text}. {problem.mend}")
    elif not changes:
        say(f"{name} is connected already.")
    elif not dry_run:
        say(f"Connected {name} to {abbreviate(home.root)}.")
    if not dry_run:
        for step in connection.steps_after(changes):
            say(step)


@click.command()
@client_options
def disconnect(home: Home, client: str, project: bool, dry_run: bool) -> None:
    """Remove what connect added, and nothing else."""
    connection = _connection(home, client, project)
    name = connection.adapter.title
    changes = connection.disconnect(dry_run=dry_run)
    _show(changes, dry_run)
    if not changes:
        say(f"{name} is not connected there.")
    elif not dry_run:
        say(f"Disconnected {name}. {connection.adapter.to_restart}")


def _connection(home: Home, client: str, project: bool) -> Connection:
    if project:
        return Connection(home, client, Path.cwd())
    return Connection(home, client)


def _show(changes: list[FileChange], dry_run: bool) -> None:
    for change in changes:
        if dry_run:
            say(_diff(change))
        else:
            say(f"Changed {abbreviate(change.path)}")
    if changes and dry_run:
        say("Nothing was changed: this was a dry run.")


def _diff(change: FileChange) -> str:
    """Masked, because the lines beside ours may hold the user's keys."""
    name = str(change.path)
    before = change.before.decode(errors="replace").splitlines()
    after = change.after.decode(errors="replace").splitlines()
    lines = difflib.unified_diff(before, after, name, name, n=1, lineterm="")
    return "\n".join(map(mask, lines))
