"""Drafts are kept in the private folder as they are typed, so that no crash or closed terminal loses one."""

import os
import threading
from dataclasses import asdict, dataclass, field
from pathlib import Path

from cells.home import Document, Folder, Home, digest, private_document, revive
from console.views.face import Draft

FOLDER = "drafts"


@dataclass(frozen=True)
class KeptDraft:
    name: str
    pane: str = ""
    about: str = ""
    # The way back to it: select this row, and do this action. With no action, the operator opens it.
    row: str = ""
    action: str = ""
    values: dict[str, str] = field(default_factory=dict)
    opened_with: dict[str, str] = field(default_factory=dict)
    at: float = 0.0
    process: int = 0

    @property
    def text(self) -> str:
        return "\n\n".join(str(value) for value in self.values.values() if value)


def name_of(pane: str, draft: Draft) -> str:
    """The same for the same draft in any console, and different for drafts about different things."""
    fields = [field.name for field in draft.fields]
    subject = draft.subject or (draft.heading, draft.fields[0].value)
    return digest(repr((pane, draft.title, fields, subject)))


class KeptDrafts:
    """`keep` and `drop` only note the change, so the UI thread may call them. `flush` writes it."""

    def __init__(self, home: Home):
        self.known: dict[str, KeptDraft] = {}
        self._home = home
        self._unwritten: set[str] = set()
        self._writing = threading.Lock()

    def load(self) -> None:
        """Take up what earlier consoles left. A draft that another console has open stays that one's."""
        for kept in Folder(self._home.private(FOLDER), ".json", self._read).read().values():
            if isinstance(kept, KeptDraft) and not _is_another_console(kept.process):
                self.known.setdefault(kept.name, kept)

    def keep(self, kept: KeptDraft) -> None:
        self.known[kept.name] = kept
        self._unwritten.add(kept.name)

    def drop(self, name: str) -> None:
        if self.known.pop(name, None):
            self._unwritten.add(name)

    def flush(self) -> None:
        """Write each changed draft as it is now, so that flushes may run in any order."""
        with self._writing:
            while self._unwritten:
                name = self._unwritten.pop()
                if not self._home.read_only:
                    self._write(name, self.known.get(name))

    def _write(self, name: str, kept: KeptDraft | None) -> None:
        document = self._document(name)
        if kept:
            document.edit(lambda members: members.update(asdict(kept), process=os.getpid()))
        else:
            document.remove()

    def _read(self, path: Path) -> KeptDraft:
        return revive(KeptDraft, {**self._document(path.stem).load(), "name": path.stem}, path)

    def _document(self, name: str) -> Document:
        return private_document(self._home, FOLDER, f"{name}.json", durable=False)


def _is_another_console(process: int) -> bool:
    if process in (0, os.getpid()):
        return False
    import psutil

    try:
        other = psutil.Process(process)
        return any("celldeck" in word or word == "console" for word in other.cmdline())
    except psutil.Error:
        return False
