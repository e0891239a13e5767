"""`celldeck` itself: opens the console, or hands over to a verb."""

import importlib
from typing import Any

import click

from cells.home import Refusal
from console.cli.options import chosen_home, home_options
from console.cli.output import warn
from console.views.cells import CELLS
from console.views.panes import PANES

# Each is `console.cli.MODULE.NAME`, imported only when it runs, so no verb pays for another.
COMMANDS = {
    "board": "board",
    **{cell.command: cell.command for cell in CELLS},
    "status": "status",
    "sessions": "sessions",
    "connect": "connect",
    "disconnect": "connect",
    "phone": "phone",
    "mcp": "mcp",
    "config": "config",
    "doctor": "doctor",
    "demo": "demo",
    "completion": "completion",
}


class Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"console.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Refusal as refusal:
            warn(str(refusal))
            ctx.exit(1)


@click.group(
    cls=Root,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@home_options
@click.option("--only", type=click.Choice(PANES), help="Show this pane alone.")
@click.option("--read-only", is_flag=True, help="Look, and refuse every change.")
@click.version_option(package_name="celldeck", message="celldeck %(version)s")
@click.pass_context
def celldeck(ctx: click.Context, only: str | None, read_only: bool) -> None:
    """A console for people who supervise AI agents. With no command, it opens."""
    ctx.meta["read_only"] = read_only
    if ctx.invoked_subcommand is None:
        from console.phone.beside import sending_beside
        from console.tui.launch import open_console

        home = chosen_home(ctx)
        with sending_beside(home):
            open_console(home, only)
