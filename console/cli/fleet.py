"""`celldeck fleet`."""

import signal
import sys
from collections.abc import Coroutine
from typing import Any, TypeVar

import click

from cells.fleet import MANUAL, Fleet, Query, Watch, watch_name
from cells.home import Home, Refusal, harmless, plural
from console.cli.fleet_options import query_options, server_options, yes_option
from console.cli.fleet_output import offer_as_json, say_news, say_offer, say_servers, watch_as_json, watch_row
from console.cli.options import Verbs, json_option, pass_home
from console.cli.output import agrees, progress, say, say_json, say_table, warn
from console.views.fleet.wording import what_it_does

T = TypeVar("T")

LONGEST_CRONTAB_LINE = 1000

fleet = Verbs("fleet", help=MANUAL, short_help="Watch MCP tools for new items, and gate cron jobs on them.")


@fleet.command("list")
@json_option
@pass_home
def list_(home: Home, as_json: bool) -> None:
    """What each watch remembers, and its health."""
    watches = Fleet(home).watches()
    if as_json:
        say_json([watch_as_json(watch) for watch in watches])
    elif watches:
        say_table(watch_row(watch, home.clock()) for watch in watches)
    else:
        say("No watches. See what there is to watch with: celldeck fleet tools")


@fleet.command()
@server_options
@click.option("--all", "everything", is_flag=True, help="Also the tools that change things.")
@yes_option
@json_option
@pass_home
def tools(home: Home, access: dict[str, Any], everything: bool, yes: bool, as_json: bool) -> None:
    """A server's read tools and their arguments. With no server, the servers that the clients have."""
    cell = Fleet(home)
    if not (access or cell.settings.server_url):
        say_servers(as_json)
        return
    draft = cell.draft_server(**access)
    if draft.pin:
        _show_and_ask(cell, draft, "Use this server?", yes)
    with progress("Calling the server"):
        offers = _called(cell.tools(draft))
    shown = [offer for offer in offers if everything or not offer.changes_things]
    if as_json:
        say_json([offer_as_json(offer) for offer in shown])
        return
    for offer in shown:
        say_offer(offer)
    if len(shown) < len(offers):
        warn(f"--all also lists {plural(len(offers) - len(shown), 'tool')} that can change things")


@fleet.command()
@click.argument("watch")
@click.argument("tool")
@click.argument("command", metavar="[-- COMMAND...]", nargs=-1)
@server_options
@query_options
@click.option(
    "--every", type=int, metavar="SECONDS", help="How often the console previews it. Default: never."
)
@yes_option
@json_option
@pass_home
def add(
    home: Home,
    watch: str,
    tool: str,
    command: tuple[str, ...],
    access: dict[str, Any],
    asked: dict[str, Any],
    every: int | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Define a watch, and print a crontab line for it."""
    from cells.fleet import crontab_line

    cell = Fleet(home)
    if every is not None:
        access["preview_seconds"] = every
    draft = cell.draft(Query(tool, watch=watch, **asked), **access)
    if access.get("pin"):
        _show_and_ask(cell, draft, "Add this watch?", yes)
    with progress("Checking the tool"):
        warnings = _called(cell.check(draft))
    line = crontab_line(home, draft.name, command)
    added = cell.confirm(draft)
    for warning in [*warnings, *_warnings_for_cron(cell, added, line)]:
        warn(f"warning: {warning}")
    if as_json:
        say_json({"watch": added.name, "crontab": line})
        return
    say(
        f"# Added {added.name}; its first call records the baseline. For crontab -e, with your agent after --:"
    )
    say(line)


@fleet.command()
@click.argument("name", metavar="WATCH")
@yes_option
@pass_home
def confirm(home: Home, name: str, yes: bool) -> None:
    """Show what a watch runs and sends where, and trust it."""
    from cells.agent import with_current_server

    cell = Fleet(home)
    watch = cell.watch(name)
    shown = with_current_server(watch)
    say("\n".join(what_it_does(cell, shown)))
    if watch.trusted:
        say(f"{watch.name} is confirmed already.")
        return
    _ask(f"Let {watch.name} do this?", yes)
    cell.confirm(shown)
    say(f"Confirmed {watch.name}.")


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
    if known.tool and "arguments" not in asked:
        cell.watch(name)  # refuses one whose arguments are not on record
    say_news(_called(cell.preview(_query_for(cell, name, asked))), as_json)


@fleet.command()
@click.argument("tool", metavar="WATCH-OR-TOOL")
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
    cell = Fleet(home)
    query = Query(tool, watch=watch, **asked)
    if watch is None:
        query = _query_for(cell, tool, asked)
    if dry_run:
        say_news(_called(cell.preview(query)), as_json)
    else:
        _called(cell.news(query, lambda news: say_news(news, as_json)))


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
    from cells.fleet import run_job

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


def _query_for(cell: Fleet, name: str, asked: dict[str, Any]) -> Query:
    """`name` is a watch's, or else a tool's."""
    known = cell.store.get(watch_name(name))
    return Query(known.tool or name, watch=name, **asked)


def _called(call: Coroutine[Any, Any, T]) -> T:
    import asyncio  # slow to import, and most verbs call no server

    return asyncio.run(call)


def _show_and_ask(cell: Fleet, draft: Watch, question: str, yes: bool) -> None:
    """A client's settings may hold anything, so show what they say before any of it runs."""
    for line in what_it_does(cell, draft):
        click.echo(harmless(line), err=True)
    _ask(question, yes)


def _ask(question: str, yes: bool) -> None:
    if yes or not sys.stdin.isatty():
        return
    if not agrees(question):
        raise Refusal("nothing was changed")


def _warnings_for_cron(cell: Fleet, watch: Watch, line: str) -> list[str]:
    warnings = []
    variables = cell.needed_variables(watch)
    if variables:
        remedy = "set that at the top of the crontab"
        if not (watch.definition and watch.definition.command):
            remedy += ", or add again with --token-file"
        warnings.append(f"cron will not have {', '.join(variables)}: {remedy}")
    if len(line.encode()) >= LONGEST_CRONTAB_LINE:
        warnings.append("cron may refuse a line this long: shorten its PATH, or put its command in a script")
    return warnings
