"""`celldeck config`."""

import sys
import textwrap

import click

from cells.home import Home, read_config
from console.cli.console_check import console_problems
from console.cli.options import WORDS, Verbs, json_option, pass_home
from console.cli.output import say, say_json, say_table
from console.views.settings import changes
from console.views.settings.catalog import GROUPS, MEMBERS, as_typed, find_member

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
        return say_json(
            [
                {"path": m.path, "value": m.shown(stored), "default": m.default, "help": m.help}
                for m in MEMBERS.values()
            ]
        )
    for member in MEMBERS.values():
        default = (
            "" if member.given(stored) is None else f"   (default: {as_typed(member.default) or 'not set'})"
        )
        say(f"{member.path} = {as_typed(member.shown(stored))}{default}\n    {member.help}")


@config.command()
@click.argument("path", shell_complete=_complete)
@json_option
@pass_home
def get(home: Home, path: str, as_json: bool) -> None:
    """One setting, such as nachos.prefetch_top_n, or one section."""
    stored = read_config(home)
    if section := {m.name: m.shown(stored) for m in MEMBERS.values() if m.group.section == path}:
        return (
            say_json(section)
            if as_json
            else say_table((name, as_typed(value)) for name, value in section.items())
        )
    value = find_member(path).shown(stored)
    return say_json(value) if as_json else say(as_typed(value))


@config.command("set", context_settings=WORDS)
@click.argument("path", shell_complete=_complete)
@click.argument("value")
@click.option(
    "--restart", is_flag=True, help="Restart a running Nodecode's governor too, which erases its counters."
)
@pass_home
def set_(home: Home, path: str, value: str, restart: bool) -> None:
    """Change a setting. "" restores its default, and - reads the value from standard input."""
    member = changes.change_setting(home, path, sys.stdin.read() if value == "-" else value, console_problems)
    say(f"{member.path} = {as_typed(member.shown(read_config(home)))}")
    if not changes.nodecode_needs_restart(home, member):
        return None
    if changes.restart_loses_counters(member) and not restart:
        return say("Nodecode's governor keeps the old value: --restart restarts it, and erases its counters.")
    import asyncio

    say(asyncio.run(changes.restart_in_nodecode(home, member)))


@config.command()
def example() -> None:
    """A commented config with every default."""
    lines = ["// Every member is optional, and shown with its default.", "{"]
    for section in dict.fromkeys(group.section for group in GROUPS):
        block = [f'"{section}": {{']
        for member in (member for member in MEMBERS.values() if member.group.section == section):
            block += textwrap.wrap(member.help, 96, initial_indent="  // ", subsequent_indent="  // ")
            default = f'"{member.default}"' if isinstance(member.default, str) else as_typed(member.default)
            block.append(f'  "{member.name}": {default},')
        # Having this section at all opts in to the hosted service, so a copy of the example must not.
        lines += [f"  {'// ' if section == 'delx' else ''}{line}" for line in (*block, "},")]
    say("\n".join([*lines, "}"]))
