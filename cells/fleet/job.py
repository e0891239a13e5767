"""The gate for cron: start a command only when a watch has news."""

import asyncio
import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import NamedTuple

from cells.fleet.store import LOCK
from cells.fleet.verbs import Fleet
from cells.fleet.watches import Query
from cells.home import Busy, Home
from cells.home.locks import locked
from cells.home.programs import installed_command
from cells.home.text import duration, harmless

TIMED_OUT, CANNOT_START = 124, 127
FREE_RETRIES = 2
FIRST_PAUSE, LONGEST_PAUSE = 300, 6 * 3600
GRACE_SECONDS = 3


class Ran(NamedTuple):
    status: int = 0
    remark: str = ""


def run_job(
    fleet: Fleet, name: str, command: Sequence[str], timeout: float | None, *, now: bool = False
) -> Ran:
    """Give the report to the command on its standard input. Its items are seen only if it exits 0."""
    name = fleet.watch(name).name
    with ExitStack() as held:
        try:
            held.enter_context(locked(fleet.home, f"run-{name}", wait=0.2))
        except Busy:
            return Ran(0, f"skipped: another run of {name} is still going")
        watch = fleet.watch(name)
        wait = watch.retry_at - fleet.home.clock()
        if wait > 0 and not now:
            failing = f"the job has failed {watch.failures} times"
            return Ran(0, f"skipped: {failing}; next try in {duration(wait)}, or --now")
        query = Query(watch.tool, watch=name)
        items = asyncio.run(fleet.fetch(query))
        news = fleet.collect(query, items)
        if not news.items:
            return Ran()
        ran = _execute(command, harmless(news.text), timeout)
        if ran.status == 0:
            fleet.mark_reported(news, items)
        else:
            _note_failure(fleet, name, ran)
        return ran


def crontab_line(home: Home, name: str, command: Sequence[str]) -> str:
    """Needs no PATH, working folder or variable from cron. With no command, cron mails the report."""
    program, *arguments = command or ["cat"]
    found = shutil.which(program)
    if found:
        program = os.path.abspath(found)
    gate = [installed_command("celldeck"), "--home", str(home.root), "fleet", "run", name]
    line = shlex.join([*gate, "--", program, *arguments])
    if command:
        path = os.environ.get("PATH", os.defpath)
        line = f"cd {shlex.quote(os.getcwd())} && PATH={shlex.quote(path)} {line}"
    return f"*/15 * * * * {line}".replace("%", r"\%")


def _note_failure(fleet: Fleet, name: str, ran: Ran) -> None:
    with locked(fleet.home, LOCK):
        watch = fleet.store.get(name)
        if not watch.tool:  # it was forgotten meanwhile
            return
        failures = watch.failures + 1
        failure = ran.remark or f"exit {ran.status}"
        fleet.store.save(watch, failures=failures, failure=failure, retry_at=_retry_at(failures, fleet.home))


def _retry_at(failures: int, home: Home) -> int:
    if failures <= FREE_RETRIES:
        return 0
    doublings = min(failures - FREE_RETRIES - 1, 10)
    return int(home.clock()) + min(FIRST_PAUSE * 2**doublings, LONGEST_PAUSE)


def _execute(command: Sequence[str], report: str, timeout: float | None) -> Ran:
    try:
        # A session of its own, so that a timeout ends the command's children too.
        process = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
    except OSError as error:
        return Ran(CANNOT_START, f"cannot start {command[0]}: {error.strerror}")
    with process:
        try:
            process.communicate(f"{report}\n".encode(), timeout)
        except subprocess.TimeoutExpired:
            return Ran(TIMED_OUT, f"{command[0]} was ended after {timeout:g} s")
        finally:
            if process.returncode is None:
                _end(process)
    if process.returncode < 0:
        return Ran(128 - process.returncode)  # as a shell reports a signal
    return Ran(process.returncode)


def _end(process: subprocess.Popen[bytes]) -> None:
    for ending in (signal.SIGTERM, signal.SIGKILL):
        with suppress(OSError, subprocess.TimeoutExpired):
            os.killpg(process.pid, ending)
            process.wait(GRACE_SECONDS)
