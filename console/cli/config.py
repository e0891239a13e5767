"""`celldeck config`."""

import json
import sys
import textwrap

import click

from cells.home import BOM, BadInput, Home, decode, read_config
from console.cli.console_check import console_problems
from console.cli.options import WORDS, Verbs, json_option, pass_home
from console.cli.output import say, say_json, say_table
from console.views.settings import changes
from console.views.settings.catalog import MEMBERS, SECTIONS, as_typed, find_member, members_of

config = Verbs("config", help="Read and change config.jsonc. Its comments stay.")


def _complete(ctx: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    return [path for path in MEMBERS if path.startswith(start)]


@config.command("list")
@json_option
@pass_home
def list_(home: Home, as_json: bool) -> None:
    """Every setting, with its value and what it does."""
    stored = read_config(home)
    if as_json:
        say_json(
            [
                {
                    "path": member.path,
                    "value": member.shown(stored),
                    "default": member.default,
                    "help": member.help,
                }
                for member in MEMBERS.values()
            ]
        )
        return
    for member in MEMBERS.values():
        line = f"{member.path} = {as_typed(member.shown(stored))}"
        if member.given(stored) is not None:
            line += f"   (default: {as_typed(member.default) or 'not set'})"
        say(f"{line}\n    {member.help}")


@config.command()
@click.argument("path", shell_complete=_complete)
@json_option
@pass_home
def get(home: Home, path: str, as_json: bool) -> None:
    """One setting, such as nachos.prefetch_top_n, or one section."""
    stored = read_config(home)
    if path in SECTIONS:
        value = {member.name: member.shown(stored) for member in members_of(path)}
    else:
        value = find_member(path).shown(stored)
    if as_json:
        say_json(value)
    elif path in SECTIONS:
        say_table((name, as_typed(shown)) for name, shown in value.items())
    else:
        say(as_typed(value))


@config.command("set", context_settings=WORDS)
@click.argument("path", shell_complete=_complete)
@click.argument("value")
@click.option(
    "--restart", is_flag=True, help="Restart a running Nodecode's governor too, which erases its counters."
)
@pass_home
def set_(home: Home, path: str, value: str, restart: bool) -> None:
    """Change a setting. "" restores its default, and - reads the value from standard input."""
    if value == "-":
        value = _piped_value(path)
    member = changes.change_setting(home, path, value, console_problems)
    say(f"{member.path} = {as_typed(member.shown(read_config(home)))}")
    if not changes.nodecode_needs_restart(home, member):
        return
    if changes.restart_loses_counters(member) and not restart:
        say("Nodecode's governor keeps the old value: --restart restarts it, and erases its counters.")
        return
    import asyncio

    say(asyncio.run(changes.restart_in_nodecode(home, member)))


@config.command()
def example() -> None:
    """A commented config with every default."""
    lines = ["// Every member is optional, and shown with its default.", "{"]
    for section in SECTIONS:
        block = _example_section(section)
        if section == "delx":  # having it at all opts in to the hosted service, so a copy of this must not
            block = [f"// {line}" for line in block]
        lines += [f"  {line}" for line in block]
    say("\n".join([*lines, "}"]))


def _example_section(section: str) -> list[str]:
    lines = [f'"{section}": {{']
    for member in members_of(section):
        lines += textwrap.wrap(member.help, 96, initial_indent="  // ", subsequent_indent="  // ")
        lines.append(f'  "{member.name}": {json.dumps(member.default, ensure_ascii=False)},')
    return [*lines, "},"]


def _piped_value(path: str) -> str:
    """An empty pipe is mostly a command that failed, so it must not erase the setting."""
    text = ""
    if sys.stdin is not None:
        text = decode(sys.stdin.buffer.read(), "standard input").removeprefix(BOM)
    if not text.strip():
        raise BadInput(f'standard input is empty, so {path} is unchanged: give "" to restore its default')
    return text
