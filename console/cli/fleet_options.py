"""The flags that several `fleet` verbs share."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from cells.fleet import from_command_line, read_arguments
from cells.home import BadInput

yes_option = click.option("--yes", is_flag=True, help="At a terminal, do not ask first.")


def query_options(verb: Callable[..., None]) -> Callable[..., None]:
    """The flags that describe a call, given to the verb as `asked`, the members of a `Query`."""

    @click.option("--arguments", metavar="JSON", help="The tool's arguments, as an object.")
    @click.option("--id-field", metavar="F", help="What names an item. Default: id.")
    @click.option("--lines", is_flag=True, help="Take each line of a text answer for an item.")
    @click.option(
        "--show", multiple=True, metavar="F", help="A field to show; repeat for more. Default: title."
    )
    @click.option("--max-new", type=int, metavar="N", help="The most items in one report. Default: 20.")
    @functools.wraps(verb)
    def call(
        *given: Any,
        arguments: str | None,
        id_field: str | None,
        lines: bool,
        show: tuple[str, ...],
        max_new: int | None,
        **rest: Any,
    ) -> None:
        if lines and id_field:
            raise BadInput("give --lines or --id-field, not both")
        asked: dict[str, Any] = {"id_field": id_field, "show_fields": show or None, "max_new": max_new}
        if arguments is not None:
            asked["arguments"] = read_arguments(arguments)
        if lines or id_field:
            asked["lines"] = lines
        verb(*given, asked=asked, **rest)

    return call


def server_options(verb: Callable[..., None]) -> Callable[..., None]:
    """The flags that name a server and its token, given to the verb as `access`, as `Fleet.add` takes them."""

    @click.option("--from", "source", metavar="CLIENT:SERVER", help="A server that is set up in a client.")
    @click.option("--stdio", metavar="'COMMAND LINE'", help="A server to start, with no shell.")
    @click.option("--server", metavar="URL", help="A server's address. Default: fleet-policy.server_url.")
    @click.option("--token-env", metavar="NAME", help="The variable that holds its token.")
    @click.option("--token-file", metavar="PATH", help="The file that holds its token.")
    @functools.wraps(verb)
    def call(
        *given: Any,
        source: str | None,
        stdio: str | None,
        server: str | None,
        token_env: str | None,
        token_file: str | None,
        **rest: Any,
    ) -> None:
        verb(*given, access=_server(source, stdio, server) | _token(token_env, token_file), **rest)

    return call


def _server(source: str | None, stdio: str | None, server: str | None) -> dict[str, Any]:
    if [source, stdio, server].count(None) < 2:
        raise BadInput("give one of --from, --stdio and --server")
    if source is not None:
        from cells.agent import client_server

        return client_server(source, Path.cwd())._asdict()
    if stdio is not None:
        return {"definition": from_command_line(stdio)}
    if server is not None:
        return {"server": server}
    return {}


def _token(variable: str | None, file: str | None) -> dict[str, str]:
    """Either flag replaces a token of the other kind."""
    if variable is None and file is None:
        return {}
    if file:
        file = os.path.abspath(os.path.expanduser(file))
    return {"token_env": variable or "", "token_file": file or ""}
