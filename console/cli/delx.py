"""`celldeck delx`."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import asdict
from typing import Any

import click

from cells.delx import FIELDS, INTENTS, MANUAL, REQUIRED_FIELDS, Capsule, Delx, Kept
from cells.home import Home, one_line, plural
from console.cli.options import Verbs, json_option, pass_home
from console.cli.output import progress, say, say_json, say_table, warn
from console.views.delx.listing import NOT_SET, account_facts, origin_here, standing

delx = Verbs("delx", help=MANUAL, short_help="Seal, resume and hand over capsules of unfinished work.")

FIELD_HELP = {
    "goal": "What the work is for. Required.",
    "done": "What is finished. Required.",
    "next": "What to do next. Required.",
    "blockers": "What is in the way.",
    "refuted": "What was tried and ruled out.",
}


def capsule_options(verb: Callable[..., None]) -> Callable[..., None]:
    for name in reversed(FIELDS):
        verb = click.option(f"--{name}", help=FIELD_HELP[name])(verb)
    return verb


@delx.command()
@json_option
@pass_home
def status(home: Home, as_json: bool) -> None:
    """The mode, the endpoint, the agent, the session, and what to set next."""
    cell = Delx(home)
    found, unsent = cell.status(), len(cell.unsent())
    if as_json:
        say_json({"mode": found.mode, **asdict(found), "unsent": unsent, "next": found.next_step})
        return
    rows = {"mode": f"{found.mode}. {found.sends}", **account_facts(found)}
    rows["token"] = "[set]" if found.has_token else NOT_SET
    rows["next"] = found.next_step
    if unsent:
        rows["unsent"] = f"{plural(unsent, 'capsule')}: celldeck delx send"
    say_table(rows.items())


@delx.command("list")
@json_option
@pass_home
def list_capsules(home: Home, as_json: bool) -> None:
    """Every project's capsules, latest first. A * marks the one that resume gives here."""
    cell = _cell(home)
    capsules, damaged = cell.capsules()
    own = None
    for refusal in damaged:
        warn(str(refusal))
    if any(kept.project.casefold() == cell.origin.project.casefold() for kept in capsules):
        own = cell.left().own
    if as_json:
        say_json([{"id": kept.id, **asdict(kept), "own": kept == own} for kept in capsules])
    elif capsules:
        say_table(_row(kept, own, home.clock()) for kept in capsules)
    elif not damaged:
        say("No capsule has been sealed yet.")


@delx.command()
@click.option(
    "--id", "capsule_id", metavar="ID", help="Read this capsule, of any project. Its start is enough."
)
@json_option
@pass_home
def resume(home: Home, capsule_id: str | None, as_json: bool) -> None:
    """Read this worktree's or branch's capsule, and name the others."""
    _answer(_cell(home).resume(capsule_id), as_json)


@delx.command()
@capsule_options
@click.option(
    "--from", "session", metavar="SESSION", help="Seal for this session, filling in the fields not given."
)
@json_option
@pass_home
def seal(home: Home, session: str | None, as_json: bool, **fields: str | None) -> None:
    """Seal a checkpoint."""
    if session is None:
        cell, draft = _cell(home, claim=True), Capsule()
    else:
        from cells.agent import draft_for

        origin, draft = draft_for(home, session)
        cell = Delx(home, origin)
    capsule = _filled(draft, fields)
    text = _wait_for(cell.seal(capsule))
    _say_text(f"{text} Its id is {cell.id_of(capsule)}.", as_json, id=cell.id_of(capsule))


@delx.command()
@click.argument("capsule_id", metavar="ID")
@click.argument("session")
@json_option
@pass_home
def hand(home: Home, capsule_id: str, session: str, as_json: bool) -> None:
    """Give a capsule to a live session of any client, and wake it."""
    from cells.agent import hand_over

    kept = Delx(home).find(capsule_id)
    _say_text(hand_over(home, kept, session), as_json)


@delx.command()
@click.argument("key")
@click.argument("value")
@json_option
@pass_home
def remember(home: Home, key: str, value: str, as_json: bool) -> None:
    """Keep one line for later sessions."""
    _answer(_cell(home, claim=True).remember(key, value), as_json)


@delx.command()
@capsule_options
@click.option("--rating", type=click.IntRange(1, 5), help="How the run went.")
@json_option
@pass_home
def close(home: Home, rating: int | None, as_json: bool, **fields: str | None) -> None:
    """Seal a last capsule and close the session."""
    capsule = _filled(Capsule(), fields)
    _answer(_cell(home, claim=True).close(capsule, rating), as_json)


@delx.command()
@click.option(
    "--inline", is_flag=True, help="Put the token in config.jsonc, where Nodecode's own cell reads it."
)
@click.option("--replace", is_flag=True, help="Get a new identity though this home has one.")
@json_option
@pass_home
def register(home: Home, inline: bool, replace: bool, as_json: bool) -> None:
    """Get a free identity from the service. Capsules go there from then on."""
    _answer(Delx(home).register(replace_identity=replace, inline=inline), as_json)


@delx.command()
@click.option("--off", is_flag=True, help="Withdraw that permission.")
@json_option
@pass_home
def allow(home: Home, off: bool, as_json: bool) -> None:
    """Let agents' tools send to the service, though connect lets them run without a prompt."""
    _say_text(Delx(home).allow(not off), as_json)


@delx.command()
@json_option
@pass_home
def send(home: Home, as_json: bool) -> None:
    """Send the capsules that could not be sent, oldest first."""
    cell = Delx(home)
    texts = [_wait_for(cell.send(kept)) for kept in cell.unsent()]
    _say_text("\n".join(texts) or "Nothing is unsent.", as_json)


@delx.command()
@click.argument("problem", nargs=-1, required=True)
@click.option("--intent", type=click.Choice(INTENTS))
@json_option
@pass_home
def check(home: Home, problem: tuple[str, ...], intent: str | None, as_json: bool) -> None:
    """Send a problem to the service's public triage."""
    _answer(Delx(home).check(" ".join(problem), intent), as_json)


def _cell(home: Home, *, claim: bool = False) -> Delx:
    return Delx(home, origin_here(home, "cli", claim=claim))


def _filled(draft: Capsule, options: dict[str, str | None]) -> Capsule:
    given = {name: text for name, text in options.items() if text is not None}
    for name in REQUIRED_FIELDS:
        if name not in given and not getattr(draft, name):
            raise click.UsageError(f"Missing option '--{name}'.")
    return draft._replace(**given)


def _row(kept: Kept, own: Kept | None, now: float) -> tuple[str, ...]:
    mark = "*" if kept == own else ""
    return mark, kept.id, kept.place, standing(kept, now), one_line(kept.goal, 100)


def _answer(call: Coroutine[Any, Any, str], as_json: bool) -> None:
    _say_text(_wait_for(call), as_json)


def _wait_for(call: Coroutine[Any, Any, str]) -> str:
    with progress("Waiting for Delx"):
        return asyncio.run(call)


def _say_text(text: str, as_json: bool, **more: str) -> None:
    if as_json:
        say_json({"text": text, **more})
    else:
        say(text)
