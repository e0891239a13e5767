"""Talking to what is around this console: tmux, and the clipboard of a Mac."""

import os
import subprocess
from contextlib import suppress


def tmux(*arguments: str, input: str = "") -> str | None:
    """What tmux answers, or None when there is none or it refuses."""
    if "TMUX" not in os.environ:
        return None
    try:
        done = subprocess.run(
            ["tmux", *arguments], input=input, capture_output=True, text=True, timeout=3, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout


def own_tmux_socket() -> str:
    return os.environ.get("TMUX", "").partition(",")[0]


def copy_beside_terminal(text: str) -> None:
    """Copy where the clipboard sequence does not reach: tmux holds it back, and macOS's Terminal ignores it."""
    tmux("load-buffer", "-w", "-", input=text)
    if "SSH_CONNECTION" in os.environ:  # this machine's clipboard is not the operator's
        return
    with suppress(OSError, subprocess.SubprocessError):  # only a Mac has it
        utf8 = {**os.environ, "LC_ALL": "en_US.UTF-8"}
        subprocess.run(["pbcopy"], input=text.encode(), env=utf8, capture_output=True, timeout=3, check=True)
