"""Driving a program as its user does: a screen in a real pty, an MCP server on its pipes, or a hook."""

import fcntl
import json
import os
import pty
import re
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from cells.agent import relay
from tests.support import CELLDECK, eventually
from tests.support.agents import payload

ESCAPES = re.compile(rb"\x1b\[[0-9;?]*[A-Za-z]")


def timed(act):
    """Milliseconds."""
    started = time.perf_counter()
    act()
    return (time.perf_counter() - started) * 1000


def run(*command, given=b"", **options):
    """Milliseconds that a command takes."""
    return timed(lambda: subprocess.run(command, input=given, check=True, capture_output=True, **options))


def in_turns(rounds, **measures):
    """Medians by name. The first round warms up and is not counted."""
    samples = [{name: measure() for name, measure in measures.items()} for _ in range(rounds + 1)][1:]
    return {name: statistics.median(sample[name] for sample in samples) for name in measures}


def report(what, milliseconds):
    middle, most = statistics.median(milliseconds), max(milliseconds)
    print(f"{what:52} {middle:8.1f} ms, at most {most:.0f}", flush=True)


def become_user_of(folder):
    """Keep the private folder and the cache in `folder`, and let Python keep its bytecode, as a user's does."""
    os.environ["HOME"] = str(folder)
    for name in ("XDG_CACHE_HOME", "TMUX", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)


@contextmanager
def scratch_folder():
    with tempfile.TemporaryDirectory(prefix="celldeck-bench-") as folder:
        become_user_of(folder)
        yield Path(folder).resolve()


@contextmanager
def warm_server(home, client, programs=Path(CELLDECK).parent):
    """Gives the MCP server of an agent, which this process plays, and the command of that agent's hook."""
    sockets, pid = home.private("sockets"), str(os.getpid())
    script = relay.__file__
    if programs != Path(sys.executable).parent:
        (script,) = programs.parent.glob("lib/*/site-packages/cells/agent/relay.py")
    hook = [programs / "celldeck-hook", client, "--home", home.root]
    with McpPipe([programs / "celldeck", "--home", home.root, "mcp", "--hooked"]) as server:
        eventually((sockets / relay.socket_name(pid)).exists)
        yield server, [programs / "python", "-I", "-S", script, sockets, pid, *hook]


def round_event(number, session="s", output="ok"):
    """The end of a Claude Code round with one call, which is like no other."""
    call = {
        "tool_name": "Bash",
        "tool_input": {"command": f"make part{number}"},
        "tool_use_id": f"call-{number}",
        "tool_response": output,
    }
    return json.dumps(payload("claude/PostToolBatch", session_id=session, tool_calls=[call])).encode()


class Screen:
    def __init__(self, command):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 48, 160, 0, 0))
        environment = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self.process = subprocess.Popen(
            command,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=environment,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(slave)
        self.stats = psutil.Process(self.process.pid)

    def __enter__(self):
        return self

    def __exit__(self, *details):
        self.process.kill()
        self.process.wait()
        os.close(self.master)

    def press(self, keys):
        os.write(self.master, keys.encode())

    def wait_for(self, *texts, seconds=30):
        """Until each text has been drawn."""
        waiting, drawn, deadline = {text.encode() for text in texts}, b"", time.monotonic() + seconds
        while waiting:
            assert time.monotonic() < deadline, (
                f"{waiting} never showed after {ESCAPES.sub(b'', drawn)[-600:]}"
            )
            if select.select([self.master], [], [], 1)[0]:
                drawn = drawn[-600:] + os.read(self.master, 1 << 16)
                plain = ESCAPES.sub(b"", drawn)
                waiting = {text for text in waiting if text not in plain}

    def rest(self, seconds):
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if select.select([self.master], [], [], left)[0]:
                os.read(self.master, 1 << 16)

    def idle_percent(self, seconds):
        before = sum(self.stats.cpu_times()[:2])
        self.rest(seconds)
        return (sum(self.stats.cpu_times()[:2]) - before) / seconds * 100

    def megabytes(self):
        return self.stats.memory_info().rss / 1e6


class McpPipe:
    """Raw JSON-RPC, so that no client library's time is in the figures."""

    def __init__(self, command, **environment):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, env=os.environ | environment, **pipes)
        client = {"name": "bench", "version": "1"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send({"method": "notifications/initialized"})

    def __enter__(self):
        return self

    def __exit__(self, *details):
        self.process.communicate()

    def request(self, method, **params):
        self._send({"id": 1, "method": method, "params": params})
        while "id" not in (reply := json.loads(self.process.stdout.readline())):
            pass
        return reply["result"]

    def try_call(self, tool, /, **arguments):
        return self.request("tools/call", name=tool, arguments=arguments)

    def call(self, tool, /, **arguments):
        result = self.try_call(tool, **arguments)
        assert not result.get("isError"), result

    def _send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()
