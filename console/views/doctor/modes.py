"""Whether private files are private."""

import os
import shlex

from cells.home import (
    Home,
    abbreviate,
)
from console.views.doctor.findings import Finding, Findings


def check(home: Home) -> Findings:
    private = [
        home.own(),
        home.root / "secrets",
        *home.root.glob("secrets/*"),
        *home.root.glob("deferred-questions/*.json"),
    ]
    if b'token"' in (home.config.read_bytes() if os.access(home.config, os.R_OK) else b""):
        private.append(home.config)
    exposed = [path for path in private if path.exists() and path.stat().st_mode & 0o077]
    for path in exposed:
        yield Finding("warn", f"others may read {abbreviate(path)}", f"chmod go-rwx {shlex.quote(str(path))}")
    if not exposed:
        yield Finding("ok", "questions, records and secrets are private")
