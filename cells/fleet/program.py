"""A server that is a program: starting it with no shell, and ending it with all that it started."""

import asyncio
import os
import signal
import subprocess
import tempfile
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from typing import IO

import psutil

from cells.fleet.definition import Definition
from cells.home.errors import ServiceError

GRACE_SECONDS = 1
# All that a program gets of our environment, so that it acts alike under cron and sees no other credential.
INHERITED = (
    "HOME USER LOGNAME SHELL LANG LC_ALL TMPDIR TZ SSH_AUTH_SOCK SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS "
    "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy"
).split()
# Waits until its input closes, which happens however we end, and then kills the process group that it is given.
_GUARD = ("/bin/sh", "-c", 'read _; kill -s KILL -- "-$0"')


class Program:
    def __init__(self, process: subprocess.Popen[bytes], errors: IO[bytes]):
        self.process = process
        self._errors = errors

    def last_words(self) -> str:
        """The end of what it wrote to standard error."""
        descriptor = self._errors.fileno()
        start = max(os.fstat(descriptor).st_size - 4000, 0)
        lines = os.pread(descriptor, 4000, start).decode(errors="replace").splitlines()
        lines = [line.strip() for line in lines if line.strip()]
        errors = [
            line for line in lines if "error" in line.lower() and not line.startswith(("at ", "throw "))
        ]
        return " ".join((errors or lines)[-3:])

    async def ends_within(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.process.poll() is None:
                    await asyncio.sleep(0.005)
        return self.process.returncode is not None


@asynccontextmanager
async def running(definition: Definition) -> AsyncIterator[Program]:
    """The program, in a process group of its own. None of its processes outlives this block, or us."""
    with ExitStack() as cleanup:
        errors = cleanup.enter_context(tempfile.TemporaryFile())
        process = cleanup.enter_context(_start(definition, errors))
        cleanup.callback(_signal_group, process, signal.SIGKILL)
        guard = cleanup.enter_context(_start_guard(process))
        cleanup.callback(guard.kill)
        program = Program(process, errors)
        try:
            yield program
        finally:
            await _end(program)


def _start(definition: Definition, errors: IO[bytes]) -> subprocess.Popen[bytes]:
    inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
    if not os.path.isdir(definition.folder):
        raise ServiceError(f"the server's folder {definition.folder} is gone: add the watch again")
    try:
        return subprocess.Popen(
            definition.command,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            cwd=definition.folder,
            env={**inherited, "PATH": definition.path, **definition.variables},
            start_new_session=True,
        )
    except OSError as error:
        raise ServiceError(f"cannot start {definition.command[0]}: {error.strerror}") from None
    except ValueError as error:
        raise ServiceError(f"cannot start {definition.command[0]}: {error}") from None


def _start_guard(process: subprocess.Popen[bytes]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [*_GUARD, str(process.pid)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


async def _end(program: Program) -> None:
    """As MCP asks: close its input, then signal it. Children that left its group are killed one by one."""
    process = program.process
    children = []
    with suppress(psutil.Error):
        children = psutil.Process(process.pid).children(recursive=True)
    try:
        if process.stdin:
            process.stdin.close()
        if not await program.ends_within(GRACE_SECONDS):
            _signal_group(process, signal.SIGTERM)
            await program.ends_within(GRACE_SECONDS)
    finally:
        for child in children:
            with suppress(psutil.Error):
                child.kill()


def _signal_group(process: subprocess.Popen[bytes], number: int) -> None:
    with suppress(OSError):
        os.killpg(process.pid, number)
