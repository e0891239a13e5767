"""Talking to the tmux around this console."""

import os
import subprocess

from cells.home import ENDED, Refusal, SessionRecord


def tmux(*arguments: str, input: str = "") -> str | None:
    """What the tmux around this console answers, or None when there is none or it refuses."""
    if "TMUX" not in os.environ:
        return None
    try:
        command = ["tmux", *arguments]
        return subprocess.run(
            command, input=input, capture_output=True, text=True, timeout=3, check=True
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None


def visit(session: SessionRecord) -> str | None:
    """Go to the session's tmux pane. Failing that, gives the command that resumes it."""
    same_server = session.tmux_socket == os.environ.get("TMUX", "").partition(",")[0]
    if same_server and session.state != ENDED and session.pane.removeprefix("%").isdigit():
        pane = session.pane
        if tmux("select-window", "-t", pane, ";", "select-pane", "-t", pane) is not None:
            tmux("switch-client", "-t", pane)
            return None
    if not session.resume:
        raise Refusal(f"no terminal and no resume command are on record for {session.name}")
    return session.resume
