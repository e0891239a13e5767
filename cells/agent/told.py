"""Which memory entries a model has in its context, so that it is not given one twice.

This is on disk, because a session's events are served now by one process and now by another.
"""

from collections.abc import Collection
from contextlib import suppress

from cells.home import Home, Refusal
from cells.home.documents import Folder, Members, file_name, private_document
from cells.home.sessions import KEPT_FOR, is_time_to_prune

KEPT_FINGERPRINTS = 2000


class Told:
    """For one session, or its subagent `agent`. If the file fails us, the cost is an entry given again."""

    def __init__(self, home: Home, session: str, agent: str = ""):
        self._home = home
        name = file_name(f"{session} {agent}".strip())
        self._file = private_document(home, "told", f"{name}.json", durable=False)

    def fingerprints(self) -> list[str]:
        with suppress(Refusal):
            return _fingerprints(self._file.load())
        return []

    def add(self, fingerprints: Collection[str]) -> None:
        def change(members: Members) -> None:
            members["entries"] = [*_fingerprints(members), *fingerprints][-KEPT_FINGERPRINTS:]

        if fingerprints:
            with suppress(Refusal):
                self._file.edit(change)

    def clear(self) -> None:
        folder = self._file.path.parent
        if not folder.is_dir():
            return
        self._file.remove()
        if is_time_to_prune(self._home, folder):
            Folder(folder, "", str).prune(self._home.clock() - KEPT_FOR)


def _fingerprints(members: Members) -> list[str]:
    entries = members.get("entries")
    if not isinstance(entries, list):
        return []
    return [entry for entry in entries if isinstance(entry, str)]
