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
    def __init__(self, socket):
        self.socket = socket

    def tmux(self, *arguments, **options):
        command = ["tmux", "-u", "-f", os.devnull, "-S", self.socket, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, **options).stdout

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def type(self, text):
        self.tmux("send-keys", "-l", text)

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def shows(self, text, seconds=30):
        try:
            eventually(lambda: text in self.screen(), seconds)
        except AssertionError:
            raise AssertionError(f"{text!r} never showed:\n{self.screen()}") from None


@contextmanager
def terminal(command, size=(160, 48), **options):
    """Runs the command. When it ends, its status stays on the screen."""
    if not shutil.which("tmux"):
        pytest.skip("needs tmux")
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        opened = Terminal(os.path.join(folder, "tmux"))
        script = f"{shlex.join(map(str, command))}; echo ended with $?; exec sleep 600"
        opened.tmux(
            "new-session", "-d", "-x", size[0], "-y", size[1], "sh", "-c", script, check=True, **options
        )
        try:
            yield opened
        finally:
            opened.tmux("kill-server")
