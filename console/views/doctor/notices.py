"""Whether a notice can reach the operator."""

import os
import shutil

from cells.home import (
    Home,
    NoticeSettings,
    load_settings,
)
from console.views.doctor.findings import Finding, Findings
from console.views.terminal import tmux


def check(home: Home) -> Findings:
    settings = load_settings(home, NoticeSettings)
    if settings.notify_command and not shutil.which(os.path.expanduser(settings.notify_command[0])):
        yield Finding(
            "warn", f"notify_command: {settings.notify_command[0]} is not found", "Give its absolute path."
        )
    if not settings.alerts or "TMUX" not in os.environ:
        yield Finding("ok", "go straight to the terminal" if settings.alerts else "turned off")
    elif (tmux("show-options", "-Apv", "allow-passthrough") or "").strip() == "off":
        mend = "In ~/.tmux.conf: set -g allow-passthrough on (or all, for hidden panes, from tmux 3.4)"
        yield Finding("warn", "tmux holds desktop notices back", mend)
    else:
        yield Finding("ok", "get through tmux")
