"""Driving a program as its user does: a screen in a real pty, or an MCP server on its pipes."""

import fcntl
import json
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time

import psutil

ESCAPES = re.compile(rb"\x1b\[[0-9;?]*[A-Za-z]")


def timed(act):
    """Milliseconds."""
    started = time.perf_counter()
    act()
    return (time.perf_counter() - started) * 1000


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

    def wait_for(self, *texts, seconds=120):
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
        assert not reply["result"].get("isError"), reply
        return reply["result"]

    def call(self, tool, /, **arguments):
        return self.request("tools/call", name=tool, arguments=arguments)

    def _send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()
