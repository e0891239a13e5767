"""`celldeck connect` and `celldeck disconnect`."""

import difflib
from collections.abc import Callable
from pathlib import Path

import click

from cells.agent.clients import CLIENTS
from cells.agent.connect import Connection, FileChange
from cells.home import Home, abbreviate, mask
from console.cli.options import pass_home
from console.cli.output import say


def client_options(verb: Callable[..., None]) -> Callable[..., None]:
    verb = click.option("--dry-run", is_flag=True, help="Show the change, and make none.")(pass_home(verb))
    verb = click.option("--project", is_flag=True, help="This folder's settings, not the user's.")(verb)
    return click.argument("client", type=click.Choice(CLIENTS))(verb)


@click.command()
@client_options
def connect(home: Home, client: str, project: bool, dry_run: bool) -> None:
    """Give an agent client our hooks and MCP server."""
    connection = Connection(home, client, Path.cwd() if project else None)
    name, changes = connection.adapter.title, connection.connect(dry_run=dry_run)
    _show(changes, dry_run, f"Connected {name} to {abbreviate(home.root)}.", f"{name} is connected already.")
    if not dry_run:
        say(connection.adapter.afterwards)


@click.command()
@client_options
def disconnect(home: Home, client: str, project: bool, dry_run: bool) -> None:
    """Remove what connect added, and nothing else."""
    connection = Connection(home, client, Path.cwd() if project else None)
    name, changes = connection.adapter.title, connection.disconnect(dry_run=dry_run)
    _show(changes, dry_run, f"Disconnected {name}. Restart it.", f"{name} is not connected there.")


def _show(changes: list[FileChange], dry_run: bool, done: str, needless: str) -> None:
    for path, before, after in changes:
        if not dry_run:
            say(f"Changed {abbreviate(path)}")
            continue
        lines = difflib.unified_diff(
            before.decode().splitlines(), after.decode().splitlines(), str(path), str(path), n=1, lineterm=""
        )
        say("\n".join(map(mask, lines)))  # the lines beside ours may hold the user's keys
    say(needless if not changes else "Nothing was changed: this was a dry run." if dry_run else done)
