"""`celldeck delx`."""

import asyncio
import functools
from collections.abc import Callable, Coroutine
from dataclasses import asdict
from typing import Any

import click

from cells.delx import MANUAL, Capsule, Delx, Origin
from cells.delx.capsules import FIELDS
from cells.delx.verbs import INTENTS
from cells.home import Home, find_project, plural
from console.cli.options import Verbs, json_option, pass_home
from console.cli.output import progress, say, say_json, say_table

delx = Verbs("delx", help=MANUAL, short_help="Seal and resume handoffs between sessions.")

HELP = {
    "goal": "What the work is for.",
    "done": "What is finished.",
    "next": "What to do next.",
    "blockers": "What is in the way.",
    "refuted": "What was tried and ruled out.",
}


def answers(verb: Callable[..., Coroutine[Any, Any, str]]) -> Callable[..., None]:
    """Run a verb for the working folder's project, and print what it answers."""

    @json_option
    @pass_home
    @functools.wraps(verb)
    def call(home: Home, as_json: bool, **options: Any) -> None:
        project = find_project(home, ".", claim=verb.__name__ in ("seal", "close", "remember"))
        with progress("Waiting for Delx"):
            text = asyncio.run(verb(Delx(home, Origin(project.name, project.branch, "cli")), **options))
        if as_json:
            return say_json({"text": text})
        say(text)

    return call


def capsule_options(verb: Callable[..., None]) -> Callable[..., None]:
    for name in reversed(FIELDS):
        needed: dict[str, Any] = {"required": True} if name in FIELDS[:3] else {"default": ""}
        verb = click.option(f"--{name}", help=HELP[name], **needed)(verb)
    return verb


@delx.command()
@json_option
@pass_home
def status(home: Home, as_json: bool) -> None:
    """The mode, the endpoint, the agent, the session, and what to set next."""
    cell = Delx(home)
    found, unsent = cell.status(), len(cell.unsent())
    mode = "hosted" if found.hosted else "local"
    if as_json:
        return say_json({"mode": mode, **asdict(found), "unsent": unsent, "next": found.next_step})
    rows = {
        "mode": f"{mode}. {found.sends}",
        "endpoint": found.endpoint,
        "agent": found.agent or "not set",
        "token": "[set]" if found.has_token else "not set",
        "session": found.session or "not set",
        "next": f"{plural(unsent, 'capsule')} unsent: celldeck delx send" if unsent else found.next_step,
    }
    say_table(rows.items())


@delx.command()
@click.option(
    "--inline", is_flag=True, help="Put the token in config.jsonc, where Nodecode's own cell reads it."
)
@click.option("--replace", is_flag=True, help="Get a new identity though this home has one.")
@answers
async def register(cell: Delx, inline: bool, replace: bool) -> str:
    """Get a free identity from the service. Capsules go there from then on."""
    return await cell.register(replace_identity=replace, inline=inline)


@delx.command()
@click.argument("problem", nargs=-1, required=True)
@click.option("--intent", type=click.Choice(INTENTS))
@answers
async def check(cell: Delx, problem: tuple[str, ...], intent: str | None) -> str:
    """Send a problem to the service's public triage."""
    return await cell.check(" ".join(problem), intent)


@delx.command()
@answers
async def resume(cell: Delx) -> str:
    """Read the last capsule back."""
    return await cell.resume()


@delx.command()
@click.argument("key")
@click.argument("value")
@answers
async def remember(cell: Delx, key: str, value: str) -> str:
    """Keep one line for later sessions."""
    return await cell.remember(key, value)


@delx.command()
@capsule_options
@answers
async def seal(cell: Delx, **fields: str) -> str:
    """Seal a checkpoint."""
    return await cell.seal(Capsule(**fields))


@delx.command()
@capsule_options
@click.option("--rating", type=click.IntRange(1, 5), help="How the run went.")
@answers
async def close(cell: Delx, rating: int | None, **fields: str) -> str:
    """Seal a last capsule and close the session."""
    return await cell.close(Capsule(**fields), rating)


@delx.command()
@answers
async def send(cell: Delx) -> str:
    """Send the capsules that could not be sent, oldest first."""
    return "\n".join([await cell.send(kept) for kept in cell.unsent()]) or "Nothing is unsent."
