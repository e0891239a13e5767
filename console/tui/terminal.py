"""Escape sequences for the terminal's window: its title, and a desktop notice."""

import os

from cells.home import harmless, one_line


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


def _plain(text: str) -> str:
    return harmless(one_line(text, 200))
