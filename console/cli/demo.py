"""`celldeck demo`."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from cells.home import Home
from console.tui.launch import open_console, require_terminal


@click.command()
def demo() -> None:
    """Open the console on a scratch home, beside a scripted agent."""
    require_terminal()
    with tempfile.TemporaryDirectory(prefix="celldeck-demo-", ignore_cleanup_errors=True) as scratch:
        os.environ["XDG_CACHE_HOME"] = os.path.join(scratch, "cache")
        command = [sys.executable, "-P", "-m", "console.demo.agent", scratch]
        # The agent ends when its standard input does, so it cannot outlive us even if we are killed.
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as agent:
            try:
                open_console(Home(Path(scratch, "home")), banner="DEMO: the agent is scripted")
            finally:
                agent.kill()
