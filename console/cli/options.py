"""What every verb has in common: the home, `--json`, and groups with a default verb."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any, TypeVar

import click

from cells.home import Home

F = TypeVar("F", bound=Callable[..., Any])

# So that text such as "-5 at the most" is no flag, nor a cluster of them.
WORDS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def home_options(command: F, hidden: bool = False) -> F:
    def remember(ctx: click.Context, option: click.Parameter, value: str | None) -> None:
        if value is not None:
            ctx.meta[str(option.name)] = value

    shared: dict[str, Any] = {"callback": remember, "expose_value": False, "hidden": hidden}
    click.option(
        *(() if hidden else ["-p"]), "--profile", metavar="NAME", help="Use this Nodecode profile.", **shared
    )(command)
    folder = click.Path(file_okay=False, readable=False)
    return click.option("--home", type=folder, metavar="DIR", help="Use this home.", **shared)(command)


def chosen_home(ctx: click.Context) -> Home:
    home = Home.find(ctx.meta.get("home"), ctx.meta.get("profile"))
    return dataclasses.replace(home, read_only=ctx.meta.get("read_only", False))


def pass_home(verb: Callable[..., None]) -> Callable[..., None]:
    """Give a verb the home as its first argument, and accept `--home` and `--profile` after the verb too."""

    @functools.wraps(verb)
    def call(*arguments: Any, **options: Any) -> None:
        verb(chosen_home(click.get_current_context()), *arguments, **options)

    return home_options(call, hidden=True)


class Verbs(click.Group):
    """A group that lists its verbs in the order written, and runs the first when given none."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        names_no_verb = not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names)
        if names_no_verb and not ctx.resilient_parsing:
            args = [next(iter(self.commands)), *args]
        return super().parse_args(ctx, args)

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        # The help is the cell's manual, laid out already.
        formatter.write_paragraph()
        formatter.write("".join(f"  {line}".rstrip() + "\n" for line in (self.help or "").splitlines()))
