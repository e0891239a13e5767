"""What the `fleet` verbs print."""

import shlex
from pathlib import Path
from typing import Any

from cells.fleet import News, Offer, Watch, health, last_activity, server_label
from cells.home import one_line
from console.cli.output import say, say_json, warn
from console.views.fleet.wording import last_checked


def watch_row(watch: Watch, now: float) -> tuple[str, ...]:
    standing = health(watch) or "ok"
    if watch.unconfirmed:
        standing += f": celldeck fleet confirm {watch.name}"
    elif watch.backlog and not health(watch):
        standing = f"{len(watch.backlog)} new"
    elif not last_activity(watch) and not health(watch):
        standing = "not called yet"
    return watch.name, watch.tool, f"{watch.seen:,} seen", last_checked(watch, now), standing


def watch_as_json(watch: Watch) -> dict[str, Any]:
    """Without its server's definition and whole address, which may hold credentials."""
    members = {name: value for name, value in vars(watch).items() if name not in ("definition", "pin")}
    return members | {"server": server_label(watch), "backlog": len(watch.backlog), "health": health(watch)}


def offer_as_json(offer: Offer) -> dict[str, Any]:
    return offer._asdict() | {"arguments": [argument._asdict() for argument in offer.arguments]}


def say_offer(offer: Offer) -> None:
    heading = one_line(f"{offer.name} ({offer.takes})")
    if offer.changes_things:
        heading += "  not read-only"
    say(heading)
    if offer.description:
        say(f"    {one_line(offer.description, 106)}")


def say_servers(as_json: bool) -> None:
    from cells.agent import client_servers

    sources, unreadable = client_servers(Path.cwd())
    for refusal in unreadable:
        warn(f"warning: {refusal}")
    if as_json:
        say_json([{"from": source} for source in sources])
    elif sources:
        say("Your clients have these servers. To list one's tools:")
        for source in sources:
            say(f"celldeck fleet tools --from {shlex.quote(source)}")
    else:
        say("Your clients have no MCP servers here. Name one with --stdio 'COMMAND LINE' or --server URL.")


def say_news(news: News, as_json: bool) -> None:
    if news.warning:
        warn(f"warning: {news.warning}")
    if as_json:
        items = [{"id": name, "line": line} for name, line in news.items.items()]
        say_json({**vars(news), "items": items, "wakeAgent": bool(items), "text": news.text})
    else:
        say(news.text)
