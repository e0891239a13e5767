"""Whether private files are private."""

import shlex
from contextlib import suppress
from pathlib import Path

from cells.home import Home, abbreviate
from console.views.doctor.findings import Finding, Findings


def check(home: Home) -> Findings:
    private = [
        home.own(),
        home.private(),
        home.root / "secrets",
        *home.root.glob("secrets/*"),
        *home.root.glob("deferred-questions/*.json"),
    ]
    with suppress(OSError):
        if b'token"' in home.config.read_bytes():
            private.append(home.config)
    exposed = [path for path in private if _is_exposed(path)]
    for path in exposed:
        yield Finding("warn", f"others may read {abbreviate(path)}", f"chmod go-rwx {shlex.quote(str(path))}")
    if not exposed:
        yield Finding("ok", "questions, records and secrets are private")


def _is_exposed(path: Path) -> bool:
    return path.exists() and bool(path.stat().st_mode & 0o077)
