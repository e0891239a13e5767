"""An agent's tmux pane: reading it, typing into it, and going there."""

import os
import re
import subprocess
from contextlib import suppress
from typing import NamedTuple

from cells.home import Refusal
from cells.home.agents import AgentRecord

TMUX_SECONDS = 3


class Terminal(NamedTuple):
    socket: str
    pane: str

    @staticmethod
    def of(agent: AgentRecord) -> "Terminal | None":
        """The pane that the agent's own process holds, if there is one."""
        return Terminal.held_by(agent.pid, agent.tmux_socket, agent.pane)

    @staticmethod
    def held_by(pid: int, socket: str, pane: str) -> "Terminal | None":
        """The pane, if that process runs on its terminal. A variable alone may have been inherited."""
        if not (pid and socket and re.fullmatch(r"%\d+", pane)):
            return None
        terminal = Terminal(socket, pane)
        with suppress(Refusal):
            # psutil lists the terminals once in a process's life, so it would not know a pane opened since.
            if terminal.show("#{pane_tty}") == f"/dev/{_from_ps(pid, 'tty')}":
                return terminal
        return None

    def takes_keys_for(self, pid: int) -> bool:
        """Whether keys would reach that process now: it is in the foreground, and the pane is not in copy mode."""
        if self.show("#{pane_in_mode}#{pane_input_off}#{pane_synchronized}") != "000":
            return False
        status = _from_ps(pid, "stat")
        return "+" in status and "T" not in status  # in the foreground, and not suspended

    def show(self, format: str) -> str:
        """One of tmux's formats, such as "#{pane_title}"."""
        return self._run("display-message", "-p", "-t", self.pane, format).removesuffix("\n")

    def screen(self, *options: str) -> str:
        return self._run("capture-pane", "-p", *options, "-t", self.pane)

    def press(self, *keys: str) -> None:
        """Keys by tmux's names. Never pass text from a user or an agent."""
        self._run("send-keys", "-t", self.pane, *keys)

    def paste(self, text: str) -> None:
        """Text as one bracketed paste, so that none of it acts as a key."""
        from cells.home.text import harmless

        buffer = f"celldeck-{os.urandom(4).hex()}"
        self._run("load-buffer", "-b", buffer, "-", input=harmless(text))
        self._run("paste-buffer", "-p", "-d", "-b", buffer, "-t", self.pane)

    def visit(self) -> None:
        """Show the pane in the tmux client that this process runs in."""
        self._run("select-window", "-t", self.pane, ";", "select-pane", "-t", self.pane)
        with suppress(Refusal):  # a session that nobody is attached to has no client to switch
            self._run("switch-client", "-t", self.pane)

    def _run(self, *arguments: str, input: str = "") -> str:
        try:
            return subprocess.run(
                ["tmux", "-u", "-S", self.socket, *arguments],
                input=input,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=TMUX_SECONDS,
                check=True,
            ).stdout
        except (OSError, subprocess.SubprocessError):
            raise Refusal(f"tmux cannot reach the agent's pane {self.pane}") from None


def _from_ps(pid: int, column: str) -> str:
    """What `ps` says of the process in that column; "" if it has gone."""
    command = ["ps", "-o", f"{column}=", "-p", str(pid)]
    with suppress(OSError, subprocess.SubprocessError):
        return subprocess.run(command, capture_output=True, text=True, timeout=TMUX_SECONDS).stdout.strip()
    return ""
