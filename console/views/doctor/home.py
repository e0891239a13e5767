"""Whether the home can be written."""

import os
import shutil

from cells.home import (
    Home,
    abbreviate,
)
from console.views.doctor.findings import Finding, Findings


def check(home: Home) -> Findings:
    root = abbreviate(home.root)
    if not home.root.exists():
        yield Finding("ok", f"{root} does not exist yet; the first write makes it")
    elif not (home.root.is_dir() and os.access(home.root, os.W_OK | os.X_OK)):
        yield Finding(
            "fail",
            f"{root} is not a folder that you can write in",
            "Check its owner and mode, or use --home.",
        )
    elif shutil.disk_usage(home.root).free < 1 << 24:
        yield Finding("fail", f"the disk of {root} is full", "Free some space.")
    else:
        yield Finding("ok", root)
