"""`celldeck demo`."""

import os
import site
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from cells.home import Home
from console.tui.launch import open_console, require_terminal


@click.command()
def demo() -> None:
    """Open the console on a scratch home, beside some scripted agents."""
    require_terminal()
    with tempfile.TemporaryDirectory(prefix="celldeck-demo-", ignore_cleanup_errors=True) as temporary:
        scratch = os.path.realpath(temporary)
        _become_new_user(scratch)
        command = [sys.executable, "-P", "-m", "console.demo.agent", scratch]
        # The agents end when their standard input does, so they cannot outlive us even if we are killed.
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as agents:
            try:
                open_console(Home(Path(scratch, "home")), banner="DEMO: the agents are scripted")
            finally:
                agents.kill()


def _become_new_user(folder: str) -> None:
    """The private folder and the cache follow HOME, so the demo then writes nothing among the user's files."""
    os.environ["PYTHONUSERBASE"] = site.getuserbase()  # celldeck itself may be installed there
    os.environ["HOME"] = folder
    os.environ["XDG_CACHE_HOME"] = os.path.join(folder, "cache")
