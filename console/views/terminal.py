"""Talking to the tmux around this console."""

import os
import subprocess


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
