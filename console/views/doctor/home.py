"""Whether the home can be written, and holds no link where we keep files."""

import os
import shutil
from pathlib import Path

from cells.home import Home, abbreviate
from console.views.doctor.findings import Finding, Findings

LEAST_FREE_BYTES = 16 * 1024 * 1024
OUR_FOLDERS = ("celldeck", "deferred-questions", "escalation-governor", "fleet-policy", "secrets")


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
    elif shutil.disk_usage(home.root).free < LEAST_FREE_BYTES:
        yield Finding("fail", f"the disk of {root} is full", "Free some space.")
    else:
        yield Finding("ok", root)
    for link in _links(home)[:10]:
        text = f"{abbreviate(link)} is a link, and links in the home are not followed"
        yield Finding("fail", text, "If you made it, put the real file or folder there. If not, delete it.")


def _links(home: Home) -> list[Path]:
    links = []
    for name in OUR_FOLDERS:
        top = home.root / name
        if os.path.islink(top):
            links.append(top)
            continue
        for folder, folders, files in os.walk(top):
            paths = (Path(folder, entry) for entry in (*folders, *files))
            links += [path for path in paths if os.path.islink(path)]
    return links
