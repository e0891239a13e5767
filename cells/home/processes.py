"""Other processes: whether one still runs, and which lie above this one."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

# A process's start is worked out from the boot time, which moves a little when the clock is corrected.
START_TOLERANCE = 30.0


class Process(NamedTuple):
    """A process id is used again in time, so its start is part of a process's identity."""

    pid: int = 0
    started: float = 0.0

    @staticmethod
    def find(pid: int) -> "Process":
        """The running process with this id, or the empty one."""
        import psutil

        with suppress(psutil.Error, ValueError, OverflowError):
            process = psutil.Process(pid)
            if process.status() != psutil.STATUS_ZOMBIE:
                return Process(pid, process.create_time())
        return Process()

    def is_running(self) -> bool:
        if not exists(self.pid):
            return False
        now = Process.find(self.pid)
        return bool(now.pid) and abs(now.started - self.started) < START_TOLERANCE


def exists(pid: int) -> bool:
    """Whether one of the user's processes has this id. It is cheap, and imports nothing."""
    if pid <= 0:
        return False
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError):
        return False
    return True


def terminal_in(environment: Mapping[str, str]) -> dict[str, str]:
    """The tmux pane that a process's variables name. They may have been inherited from another pane."""
    return {
        "pane": environment.get("TMUX_PANE", ""),
        "tmux_socket": environment.get("TMUX", "").partition(",")[0],
    }


def ancestors(pid: int) -> list[int]:
    """The process's parent, that one's parent, and so on."""
    import psutil

    with suppress(psutil.Error):
        return [parent.pid for parent in psutil.Process(pid).parents()]
    return []


def arguments_of(pid: int) -> list[str]:
    import psutil

    with suppress(psutil.Error, ValueError):
        return psutil.Process(pid).cmdline()
    return []


def is_program(pid: int, name: str) -> bool:
    """Whether the process runs the program `name`, itself or as the script of an interpreter."""
    program_and_script = [word for word in arguments_of(pid) if not word.startswith("-")][:2]
    return any(part.startswith(name) for word in program_and_script for part in word.split("/")[-3:])


def starter() -> int:
    """The process that wanted this one: the parent, unless that only wraps our command line, as a watchdog does."""
    pid, own_words = os.getppid(), sys.argv[1:]
    if own_words and arguments_of(pid)[-len(own_words) :] == own_words:
        return next(iter(ancestors(pid)), pid)
    return pid


def above_shells(pid: int) -> int:
    """The process itself or, if it is a shell that runs one command line, the program that started that."""
    import psutil

    with suppress(psutil.Error, ValueError):
        process = psutil.Process(pid)
        while process.name().endswith("sh") and {"-c", "-lc"} & set(process.cmdline()[1:3]):
            process = psutil.Process(process.ppid())
        return process.pid
    return pid
