"""`celldeck fleet`."""

import asyncio
import functools
import os
import signal
import sys
from collections.abc import Callable
from typing import Any

import click

from cells.fleet import MANUAL, Fleet, News, Query
from cells.fleet.watches import health, last_activity, read_arguments, watch_name
from cells.home import Home, duration, host_of
from console.cli.options import Verbs, json_option, pass_home
from console.cli.output import progress, say, say_json, say_table, warn

fleet = Verbs("fleet", help=MANUAL, short_help="Watch MCP tools for new items, and gate cron jobs on them.")


def query_options(verb: Callable[..., None]) -> Callable[..., None]:
    """The flags that describe a call, given to the verb as `asked`, the members of a `Query`."""

    @click.option("--arguments", metavar="JSON", help="The tool's arguments, as an object.")
    @click.option("--id-field", metavar="F", help="What names an item. Default: id.")
    @click.option(
        "--show", multiple=True, metavar="F", help="A field to show; repeat for more. Default: title."
    )
    @click.option("--max-new", type=int, metavar="N", help="The most items in one report. Default: 20.")
    @functools.wraps(verb)
    def call(
        *given: Any,
        arguments: str | None,
        id_field: str | None,
        show: tuple[str, ...],
        max_new: int | None,
        **rest: Any,
    ) -> None:
        parsed = None if arguments is None else read_arguments(arguments)
        asked = {"arguments": parsed, "id_field": id_field, "show_fields": show or None, "max_new": max_new}
        verb(*given, asked=asked, **rest)

    return call


@fleet.command("list")
@json_option
@pass_home
def list_(home: Home, as_json: bool) -> None:
    """What each watch remembers, and its health."""
    watches = Fleet(home).watches()
    if as_json:
        return say_json(
            [
                {
                    **vars(watch),
                    "server": host_of(watch.server),
                    "backlog": len(watch.backlog),
                    "health": health(watch),
                }
                for watch in watches
            ]
        )
    if not watches:
        say("No watches. Define one with: celldeck fleet add WATCH TOOL")
    say_table(
        (
            watch.name,
            watch.tool,
            f"{watch.seen:,} seen",
            f"{duration(home.clock() - at)} ago" if (at := last_activity(watch)) else "never checked",
            health(watch) or (f"{len(watch.backlog)} new" if watch.backlog else "ok"),
        )
        for watch in watches
    )


@fleet.command()
@click.argument("tool")
@click.option("--watch", metavar="NAME", help="Default: the tool's name.")
@click.option("--dry-run", is_flag=True, help="Record nothing.")
@json_option
@query_options
@pass_home
@progress("Calling the server")
def news(
    home: Home, tool: str, watch: str | None, dry_run: bool, as_json: bool, asked: dict[str, Any]
) -> None:
    """Report what is new, and mark it as seen."""
    query = Query(tool, watch=watch, **asked)
    if dry_run:
        return _say_news(asyncio.run(Fleet(home).preview(query)), as_json)
    asyncio.run(Fleet(home).news(query, lambda news: _say_news(news, as_json)))


@fleet.command()
@click.argument("name", metavar="WATCH-OR-TOOL")
@json_option
@query_options
@pass_home
@progress("Calling the server")
def preview(home: Home, name: str, as_json: bool, asked: dict[str, Any]) -> None:
    """What is new, without taking it from the agent."""
    cell = Fleet(home)
    known = cell.store.get(watch_name(name))
    if known.tool and asked["arguments"] is None:
        cell.watch(name)
    _say_news(asyncio.run(cell.preview(Query(known.tool or name, watch=name, **asked))), as_json)


@fleet.command()
@click.argument("watch")
@click.argument("tool")
@click.argument("command", metavar="[-- COMMAND...]", nargs=-1)
@click.option("--server", metavar="URL", help="This watch's own server.")
@click.option("--token-env", metavar="NAME", help="The variable that holds its token.")
@click.option("--token-file", metavar="PATH", help="The file that holds its token.")
@click.option(
    "--every", type=int, metavar="SECONDS", help="How often the console previews it. Default: never."
)
@json_option
@query_options
@pass_home
def add(
    home: Home,
    watch: str,
    tool: str,
    command: tuple[str, ...],
    server: str | None,
    token_env: str | None,
    token_file: str | None,
    every: int | None,
    as_json: bool,
    asked: dict[str, Any],
) -> None:
    """Define a watch, and print a crontab line for it."""
    from cells.fleet.job import crontab_line

    cell = Fleet(home)
    own: dict[str, Any] = {"server": server, "preview_seconds": every}
    if token_env is not None or token_file is not None:
        own |= {
            "token_env": token_env or "",
            "token_file": (token_file and os.path.abspath(token_file)) or "",
        }
    added = cell.add(
        Query(tool, watch=watch, **asked), **{name: value for name, value in own.items() if value is not None}
    )
    line = crontab_line(home, added.name, command)
    if not (added.server or cell.settings.server_url):
        warn("it has no server yet: add it again with --server, or set fleet-policy.server_url")
    if added.token_file and not os.path.exists(added.token_file):
        warn(f"the token file {added.token_file} does not exist yet")
    if variable := cell.token_variable(added):
        warn(
            f"cron will not have {variable}: set it at the top of the crontab, or add again with --token-file"
        )
    if as_json:
        return say_json({"watch": added.name, "crontab": line})
    say(
        f"# Added {added.name}; its first call records the baseline. For crontab -e, with your agent after --:"
    )
    say(line)


@fleet.command()
@click.argument("watch")
@click.argument("command", metavar="-- COMMAND...", nargs=-1, required=True)
@click.option(
    "--timeout", type=click.FloatRange(0, 1e6, min_open=True), metavar="S", help="End the command after this."
)
@click.option("--now", is_flag=True, help="Try at once, even if the job has been failing.")
@pass_home
def run(home: Home, watch: str, command: tuple[str, ...], timeout: float | None, now: bool) -> None:
    """Run a command on what is new, and not at all when nothing is."""
    from cells.fleet.job import run_job

    for ending in (signal.SIGTERM, signal.SIGHUP):  # leave through `finally`, which ends the command
        signal.signal(ending, lambda number, frame: sys.exit(128 + number))
    ran = run_job(Fleet(home), watch, command, timeout, now=now)
    if ran.remark:
        warn(ran.remark)
    sys.exit(ran.status)


@fleet.command()
@click.argument("watch")
@pass_home
def forget(home: Home, watch: str) -> None:
    """Drop a watch and the ids that it has seen."""
    Fleet(home).forget(watch)
    say(f"Forgot {watch_name(watch)}.")


def _say_news(news: News, as_json: bool) -> None:
    if news.warning:
        warn(f"warning: {news.warning}")
    if as_json:
        items = [{"id": name, "line": line} for name, line in news.items.items()]
        return say_json({**vars(news), "items": items, "wakeAgent": bool(items), "text": news.text})
    say(news.text)
