"""A real terminal: a tmux server of the test's own."""

import os
import shlex
import shutil
import subprocess
import tempfile
from contextlib import contextmanager

import pytest

from tests.support import eventually


class Terminal:
    """One pane of a tmux server. With no `pane`, it is the one in front."""

    def __init__(self, socket, pane=None):
        self.socket = socket
        self.pane = pane

    def tmux(self, *arguments, **options):
        command = ["tmux", "-u", "-f", os.devnull, "-S", self.socket, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, **options).stdout

    def open(self, command, cwd, variables):
        """Runs the command in a new window of the same server, behind the one in front.

        `variables` must have PATH, which tmux takes from its caller.
        """
        settings = [f"-e{name}={value}" for name, value in variables.items()]
        where = ["-d", "-P", "-F", "#{pane_id}", "-c", cwd]
        pane = self.tmux("new-window", *where, *settings, *_staying_open(command), check=True, env=variables)
        return Terminal(self.socket, pane.strip())

    def press(self, *keys):
        self._here("send-keys", *keys)

    def type(self, text):
        self._here("send-keys", "-l", "--", text)

    def screen(self):
        return self._here("capture-pane", "-p")

    def variable(self, name):
        """One of tmux's own, such as pane_pid or pane_title."""
        return self._here("display-message", "-p", f"#{{{name}}}").strip()

    def shows(self, text, seconds=30):
        try:
            eventually(lambda: text in self.screen(), seconds)
        except AssertionError:
            raise AssertionError(f"{text!r} never showed:\n{self.screen()}") from None

    def _here(self, verb, *arguments):
        if self.pane:
            return self.tmux(verb, "-t", self.pane, *arguments)
        return self.tmux(verb, *arguments)


@contextmanager
def terminal(command, size=(160, 48), **options):
    """Runs the command. When it ends, its status stays on the screen."""
    if not shutil.which("tmux"):
        pytest.skip("needs tmux")
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        opened = Terminal(os.path.join(folder, "tmux"))
        columns, lines = size
        opened.tmux(
            "new-session", "-d", "-x", columns, "-y", lines, *_staying_open(command), check=True, **options
        )
        try:
            yield opened
        finally:
            opened.tmux("kill-server")


def _staying_open(command):
    return ["sh", "-c", f"{shlex.join(map(str, command))}; echo ended with $?; exec sleep 600"]
