"""Earlier versions of one file's entries: those that we replaced, and those that another program did.

A copy of the file as we last saw it shows what another program changed. Until celldeck first writes to
the file, that copy and the versions wait elsewhere, because looking must create nothing in the home.
"""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from cells.home import Home, Refusal
from cells.home.disk import MEGABYTE, Stamp, read_bytes, stamp
from cells.home.documents import FORMAT_VERSION, Folder, parse_document
from cells.home.errors import storage_errors
from cells.home.folders import names_in
from cells.home.jsontext import dump_json
from cells.home.locks import flocked
from cells.home.records import revive
from cells.home.slots import Slot, slot_of
from cells.nachos.document import Markdown
from cells.nachos.entries import Note
from cells.nachos.places import Place
from cells.nachos.versions import OTHER, Version, lost_between

KEPT_BYTES = 32 * MEGABYTE
KEPT_CHANGES = 2000
BATCH_BYTES = 4 * MEGABYTE
FLAGGED_FOR = 86400
LAST_SEEN = "last-seen.md"
DROPPED = "dropped"


class History:
    """A change is a file, NUMBER-KIND.json. Its number is above every earlier one, whatever the clock says.

    The kind is who replaced those versions, or `DROPPED` while they wait to be restored or dismissed.
    """

    def __init__(self, home: Home, place: Place):
        self._home = home
        self._lasting, self._waiting, *former = place.history_folders(home)
        self._temporary = [*former, self._waiting]  # what they hold moves at our first write
        self._remembered: tuple[Stamp, bytes] = None, b""
        self._all = self._folders(".json", self._load)
        self._by_others = self._folders(f"-{OTHER}.json", self._load_recent)
        self._dropped = self._folders(f"-{DROPPED}.json", self._load)

    def versions(self) -> list[Version]:
        """Every version that is kept, latest first."""
        return _distinct(self._all)

    def overwritten(self) -> list[Version]:
        """What another program replaced or dropped in the last day, latest first."""
        horizon = self._home.clock() - FLAGGED_FOR
        return [version for version in _distinct(self._by_others + self._dropped) if version.at > horizon]

    def dropped(self) -> list[Version]:
        """Text that Nodecode cannot read and that has gone, however long ago, until it is settled."""
        return _distinct(self._dropped)

    def settle(self, version: Version) -> None:
        """Take a version off the list of dropped ones. It stays in the history."""
        with self.held() as folder:
            batches = Folder(folder, f"-{DROPPED}.json", self._load, home=self._home).read()
            for number, batch in batches.items():
                if isinstance(batch, Refusal) or version.note not in [kept.note for kept in batch]:
                    continue
                path = folder / f"{number}-{DROPPED}.json"
                others = [kept for kept in batch if kept.note != version.note]
                self._publish(folder / f"{self._next_number(folder)}-{OTHER}.json", _dump([version]))
                if others:
                    self._publish(path, _dump(others))
                else:
                    self._remove(path)

    @contextmanager
    def held(self) -> Iterator[Path]:
        """Lock the history for a write to the file. Gives its folder, for `catch_up`, `keep` and `remember`."""
        self._home.require_writable()
        is_first = not self._lasting.is_dir()
        with ExitStack() as locks:
            if is_first and self._waiting.is_dir():
                with suppress(Refusal):  # the write matters more than what waits there
                    locks.enter_context(self._locked(self._waiting))
            locks.enter_context(self._locked(self._lasting))
            if is_first:
                for folder in self._temporary:
                    self._move_in(folder)
            yield self._lasting

    def notice(self, document: Markdown, read_again: Callable[[], Markdown]) -> Markdown:
        """After a read: keep what has gone since the last one. Gives the document as it then is."""
        folder = self._folder()
        if self._last_seen(folder) == document.data:
            return document
        if self._home.read_only and folder == self._lasting:
            return document
        with self._locked(folder):
            # One of our writers may have been at work: what counts is the file now.
            document = read_again()
            if folder == self._folder():
                self.catch_up(folder, document)
        return document

    def catch_up(self, folder: Path, document: Markdown) -> None:
        """Keep what the file has lost since any of our processes last saw it."""
        last_seen = self._last_seen(folder)
        if last_seen == document.data:
            return
        with suppress(Refusal):  # a damaged copy tells nothing
            replaced, dropped = lost_between(
                document.revised(last_seen, ""), document, int(self._home.clock())
            )
            self.keep(folder, replaced, OTHER)
            self.keep(folder, dropped, DROPPED)
        self.remember(folder, document)

    def keep(self, folder: Path, versions: Sequence[Version], kind: str) -> None:
        if not versions:
            return
        for number, batch in enumerate(_batches(versions), self._next_number(folder)):
            self._publish(folder / f"{number}-{kind}.json", _dump(batch))
        self._prune(folder, sum(len(version.source) for version in versions))

    def remember(self, folder: Path, document: Markdown) -> None:
        # A mere copy, so it is worth no fsync, nor the flush that renaming over a file sets off.
        with slot_of(folder / LAST_SEEN, self._home) as copy:
            staged = copy.temporary()
            staged.create(document.data, durable=False)
            copy.remove()
            staged.move_to(copy)
            self._remembered = copy.stamp(), document.data

    def _last_seen(self, folder: Path) -> bytes:
        known, data = self._remembered
        if known and known == stamp(folder / LAST_SEEN):
            return data
        with suppress(Refusal):  # such as a link, which the next copy replaces
            return read_bytes(folder / LAST_SEEN, home=self._home) or b""
        return b""

    def _folder(self) -> Path:
        if self._lasting.is_dir():
            return self._lasting
        return self._waiting

    def _folders(self, suffix: str, load: Callable[[Path], list[Version]]) -> list[Folder[list[Version]]]:
        return [Folder(path, suffix, load, home=self._home) for path in (self._lasting, *self._temporary)]

    @contextmanager
    def _locked(self, folder: Path) -> Iterator[None]:
        flags = os.O_RDWR | os.O_CREAT
        with (
            storage_errors("keep history in", folder),
            flocked(folder / "lock", flags, self._home.lock_wait, home=self._home),
        ):
            yield

    def _load(self, path: Path) -> list[Version]:
        rows = parse_document(read_bytes(path, home=self._home), path).get("versions")
        if not isinstance(rows, list):
            return []
        return [revive(Version, row, path) for row in rows if isinstance(row, dict)]

    def _load_recent(self, path: Path) -> list[Version]:
        with storage_errors("read", path):
            if path.lstat().st_mtime < time.time() - FLAGGED_FOR:
                return []
        return self._load(path)

    def _next_number(self, folder: Path) -> int:
        """The time, unless the clock has stepped back. Numbers have one length, so they sort as text."""
        names = [name for name in names_in(folder, self._home) if name[:1].isdigit()]
        return max(time.time_ns(), _number(max(names, default="")) + 1)

    def _move_in(self, folder: Path) -> None:
        for name in names_in(folder, self._home):
            if name.endswith(".json") or name == LAST_SEEN:
                with suppress(Refusal):  # a link, or no file at all
                    self._publish(self._lasting / name, read_bytes(folder / name, home=self._home) or b"")
                    self._remove(folder / name)

    def _publish(self, path: Path, data: bytes) -> None:
        with slot_of(path, self._home) as target:
            staged = Slot(target.folder, path.with_name("batch.new"))
            staged.create(data)
            staged.move_to(target)
            target.sync_folder()

    def _remove(self, path: Path) -> None:
        with slot_of(path, self._home) as slot:
            slot.remove()

    def _prune(self, folder: Path, just_added: int) -> None:
        """Delete the oldest changes past the bounds. What was just added stays, and so does dropped text."""
        # Sizing the whole folder takes longer than a put, so small changes only do it now and then.
        if just_added < 64 * 1024 and os.urandom(1)[0] > 7:
            return
        names = [
            name for name in names_in(folder, self._home) if name.endswith(".json") and DROPPED not in name
        ]
        room = max(KEPT_BYTES, 2 * just_added)
        for count, name in enumerate(sorted(names, key=_number, reverse=True)):
            room -= os.lstat(f"{folder}/{name}").st_size
            if count >= KEPT_CHANGES or (room < 0 and count):
                self._remove(folder / name)


def _number(name: str) -> int:
    digits = name.partition("-")[0]
    if not digits.isdecimal():
        return 0
    return int(digits)


def _dump(versions: Sequence[Version]) -> bytes:
    return dump_json({"version": FORMAT_VERSION, "versions": [asdict(version) for version in versions]})


def _batches(versions: Sequence[Version]) -> Iterator[list[Version]]:
    batch: list[Version] = []
    size = 0
    for version in versions:
        batch.append(version)
        size += len(version.source)
        if size > BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _distinct(folders: list[Folder[list[Version]]]) -> list[Version]:
    """The folders' versions, latest first. Of those that say the same, only the latest."""
    batches = [item for folder in folders for item in folder.read().items()]
    latest: dict[Note, Version] = {}
    for _, batch in sorted(batches, key=lambda item: _number(item[0]), reverse=True):
        if isinstance(batch, Refusal):
            continue
        for version in batch:
            latest.setdefault(version.note, version)
    return list(latest.values())
