"""MCP servers that started before celldeck was last installed, and so still run the earlier version."""

import os
from contextlib import suppress

from cells.agent.clients import CLIENTS
from cells.home import Home
from cells.home.processes import is_program

# A process's start is known only to about a second.
SLACK_SECONDS = 2


def clients_with_earlier_servers(home: Home) -> set[str]:
    import psutil

    arguments = ["--home", str(home.root), "mcp", "--hooked"]
    clients: set[str] = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            words = process.cmdline()
            program = words[: -len(arguments)]
            if not program or words[-len(arguments) :] != arguments:
                continue
            # Every installer writes the command's script anew.
            if process.create_time() + SLACK_SECONDS < os.stat(program[-1]).st_mtime:
                clients.update(name for name in CLIENTS if is_program(process.ppid(), name))
    return clients
