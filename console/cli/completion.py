"""`celldeck completion`."""

import click
from click.shell_completion import get_completion_class

from console.cli.output import say


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print a completion script, for: eval "$(celldeck completion bash)"."""
    script = get_completion_class(shell)
    assert script
    say(script(ctx.find_root().command, {}, "celldeck", "_CELLDECK_COMPLETE").source())
