"""Talking past the screen: to the terminal's window and clipboard, and to tmux."""

import os
import subprocess

from cells.home import Refusal
from cells.home.sessions import ENDED, SessionRecord
from cells.home.text import harmless, one_line


def title_sequence(title: str) -> str:
    return f"\x1b]2;{_plain(title)}\a"


def notice_sequence(text: str) -> str:
    """A desktop notice, in the one dialect that this terminal is likeliest to speak."""
    if "KITTY_WINDOW_ID" in os.environ:
        sequence = f"\x1b]99;;celldeck: {_plain(text)}\x1b\\"
    elif "VTE_VERSION" in os.environ or os.environ.get("TERM", "").startswith(("foot", "rxvt")):
        sequence = f"\x1b]777;notify;celldeck;{_plain(text)}\a"
    else:
        sequence = f"\x1b]9;celldeck: {_plain(text)}\a"
    if "TMUX" in os.environ:
        return "\x1bPtmux;" + sequence.replace("\x1b", "\x1b\x1b") + "\x1b\\"
    return sequence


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


def _plain(text: str) -> str:
    return harmless(one_line(text, 200))
