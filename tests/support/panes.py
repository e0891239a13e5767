"""A stand-in for an agent's tmux pane."""

import re


class Pane:
    """Shows each screen in turn, moving on at each key or paste. The last one stays."""

    def __init__(self, *screens):
        self.screens, self.sent = list(screens), []

    def screen(self, *options):
        shown = self.screens[min(len(self.sent), len(self.screens) - 1)]
        if "-e" in options:
            return shown
        return re.sub(r"\x1b\[[\d;]*m", "", shown)

    def press(self, key):
        self.sent.append(key)

    def paste(self, text):
        self.sent.append(text)
