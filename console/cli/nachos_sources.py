"""`celldeck nachos sources`, `share` and `unshare`."""

from typing import Any

import click

from cells.home import Home, Refusal, abbreviate, plural
from cells.nachos import Source
from console.cli.options import json_option, pass_home
from console.cli.output import progress, say, say_json, say_table, warn
from console.views.memory.notes import open_sources


@click.command()
@json_option
@pass_home
@progress("Reading the notes")
def sources(home: Home, as_json: bool) -> None:
    """The notes files of the projects that agents have worked in."""
    found = open_sources(home).all()
    if as_json:
        say_json([_members(source) for source in found])
    elif found:
        say_table(map(_row, found))
    else:
        say("No notes yet. A project's files are listed once a connected agent has worked in it.")
    for source in found:
        for document in source.read().values():
            if isinstance(document, Refusal):
                warn(str(document))


@click.command()
@click.argument("path")
@json_option
@pass_home
def share(home: Home, path: str, as_json: bool) -> None:
    """Offer a source to its project's other clients."""
    found = open_sources(home).share(path)
    if as_json:
        return say_json([_members(source) for source in found])
    for source in found:
        say(f"Shared {abbreviate(source.path)} with the clients in {source.project} that do not load it.")


@click.command()
@click.argument("path")
@json_option
@pass_home
def unshare(home: Home, path: str, as_json: bool) -> None:
    """Stop offering a source."""
    found = open_sources(home).unshare(path)
    if as_json:
        return say_json([_members(source) for source in found])
    for source in found:
        say(f"{abbreviate(source.path)} is not shared in {source.project}.")


def _members(source: Source) -> dict[str, Any]:
    names = {"path": str(source.path), "project": source.project, "client": source.client}
    return {**names, "entries": len(list(source.entries())), "shared": source.shared}


def _row(source: Source) -> tuple[str, ...]:
    count = plural(len(list(source.entries())), "entry", "entries")
    shared = "shared" if source.shared else ""
    return source.project, source.client, count, shared, abbreviate(source.path), source.outgrown()
