"""Whether an agent's tools may send to the service when its client no longer asks first.

In local mode `connect` lets the Delx tools run without a permission prompt. The config can turn hosted
afterwards, and the client would still not ask. So from then on the tools send only to a host that the
operator has allowed. Both facts are kept in the private folder, where no jailed agent can change them.
"""

import os
from pathlib import Path

from cells.home import Home
from cells.home.documents import Document, private_document
from cells.home.errors import storage_errors
from cells.home.folders import make_folder
from cells.home.location import private_root


def note_preallowed() -> None:
    """Record that some client may run the Delx tools without asking."""
    mark = _preallowed_mark()
    with storage_errors("write", mark):
        make_folder(mark.parent)
        mark.touch(0o600)


def set_allowed_host(home: Home, host: str) -> None:
    """Let the tools send to this host and no other. "" allows none."""
    _allowance(home).edit(lambda members: members.update(allowed_host=host.lower()))


def tools_are_held(home: Home, host: str) -> bool:
    if not os.path.lexists(_preallowed_mark()):
        return False
    return _allowance(home).load().get("allowed_host") != host.lower()


def _preallowed_mark() -> Path:
    # One for all homes: a client that follows the active profile can be served by any of them.
    return private_root() / "delx-tools-preallowed"


def _allowance(home: Home) -> Document:
    return private_document(home, "delx", "consent.json")
