"""Earlier versions of entries: those that we replaced, and those that another program did.

A copy of the store as we last saw it shows what another program changed. Until celldeck first writes to
the memory, that copy and the versions stay in the cache, because looking must create nothing in the home.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from cells.home import Home, Refusal
from cells.home.disk import (
    MEGABYTE,
    Stamp,
    discard,
    make_folder,
    read_bytes,
    stamp,
    sync_folder,
    write_durably,
)
from cells.home.documents import FORMAT_VERSION, Folder, parse_document, revive
from cells.home.errors import storage_errors
from cells.home.jsontext import dump_json
from cells.home.locks import flocked
from cells.home.text import digest
from cells.nachos.document import Markdown
from cells.nachos.entries import Entry, Note, project_of
from cells.nachos.keys import slug
from cells.nachos.shelf import Shelf, last_of

US, OTHER = "celldeck", "other"
KEPT_BYTES = 32 * MEGABYTE
KEPT_CHANGES = 2000
BATCH_BYTES = 4 * MEGABYTE
FLAGGED_FOR = 86400


@dataclass(frozen=True)
class Version:
    """An entry as it was until `at`, when `by` replaced or removed it."""

    category: str = ""
    source: str = ""  # as it stood in the file
    at: int = 0
    by: str = US
    successor: str = ""  # the key of what took its place
    before: str = ""  # names the entry that followed it, so that it can go back in its place
    twins: int = 0  # how many others had its title
    nth: int = 0  # how many of those stood above it

    @cached_property
    def note(self) -> Note:
        return Entry(self.source.encode(errors="replace"), self.category, False).note

    @property
    def title(self) -> str:
        return self.note.title

    @property
    def body(self) -> str:
        return self.note.body

    def was(self, entry: Entry, nth: int) -> bool:
        """Whether this may be a version of the entry that is the `nth` of several with its title."""
        return self.category == entry.category and (not (self.twins and self.successor) or self.nth == nth)

    @property
    def key(self) -> str:
        return slug(self.title)


def heir_of(version: Version, shelf: Shelf, key: str = "") -> Entry | None:
    """The entry that restoring the version would replace. None when it would be added."""
    twins = shelf.titled(version.title)
    heirs = []
    if version.successor not in ("", version.key):  # it was renamed
        heirs = shelf.titled(key) if key and slug(key) != version.key else shelf.titled(version.successor)
    if not heirs and len(twins) > version.twins:
        heirs = [twins[version.nth]]
    # A namesake in another category is the same entry only if it was edited there, within one project.
    return last_of(
        [heir for heir in heirs if heir.category == version.category],
        [
            heir
            for heir in heirs
            if version.successor and project_of(heir.category) == project_of(version.category)
        ],
    )


class History:
    def __init__(self, home: Home, store: Path):
        self._home = home
        self._remembered: tuple[Stamp, bytes] = None, b""
        name = "default" if store == home.root / "nachos" / "memory.md" else digest(str(store))
        self._in_home, self._in_cache = home.own("history", name), home.cache / "history" / name
        places = self._in_home, self._in_cache
        self._all = [Folder(place, ".json", _load) for place in places]
        self._by_others = [Folder(place, f"-{OTHER}.json", self._load_recent) for place in places]

    def versions(self) -> list[Version]:
        """Every version that is kept, latest first."""
        return _distinct(self._all)

    def overwritten(self) -> list[Version]:
        """What another program replaced or dropped in the last day, latest first."""
        return [v for v in _distinct(self._by_others) if v.at > self._home.clock() - FLAGGED_FOR]

    @contextmanager
    def held(self) -> Iterator[Path]:
        """Lock the history for a write to the store. Gives its folder, for `catch_up`, `keep` and `remember`."""
        first = not self._in_home.is_dir()
        with ExitStack() as locks:
            if first and self._in_cache.is_dir():
                with suppress(Refusal):  # only a cache
                    locks.enter_context(self._locked(self._in_cache))
            locks.enter_context(self._locked(self._in_home))
            for path in [*self._in_cache.glob("*.json"), *self._in_cache.glob("*.md")] if first else ():
                _publish(self._in_home / path.name, path.read_bytes())
                path.unlink()
            yield self._in_home

    def notice(self, document: Markdown, read_again: Callable[[], Markdown]) -> Markdown:
        """After a read: keep what has gone since the last one. Gives the document as it then is."""
        folder = self._folder()
        if self._last_seen(folder) == document.data:
            return document
        if not (self._home.read_only and folder == self._in_home):
            with self._locked(folder):
                # One of our writers may have been at work: what counts is the file now.
                document = read_again()
                if folder == self._folder():
                    self.catch_up(folder, document)
        return document

    def catch_up(self, folder: Path, document: Markdown) -> None:
        """Keep what the store has lost since any of our processes last saw it."""
        last_seen = self._last_seen(folder)
        if last_seen != document.data:
            with suppress(Refusal):  # a damaged copy tells nothing
                earlier = document.revised(last_seen, "")
                self.keep(folder, earlier, earlier.entries_missing_from(document), OTHER)
            self.remember(folder, document)

    def keep(
        self,
        folder: Path,
        document: Markdown,
        lost: list[Entry],
        by: str,
        successor: str = "",
        before: str = "",
    ) -> None:
        now, size = int(self._home.clock()), 0
        batch: list[Version] = []
        namesakes: dict[str, list[Entry]] = {}
        for entry in (
            document.entries if len(lost) > 1 else [e for one in lost for e in document.titled(one.slug)]
        ):
            namesakes.setdefault(entry.slug, []).append(entry)
        places = {entry: place for group in namesakes.values() for place, entry in enumerate(group)}
        for entry in lost:
            twins = len(namesakes[entry.slug]) - 1
            batch.append(
                Version(entry.category, entry.raw.decode(), now, by, successor, before, twins, places[entry])
            )
            size += len(entry.raw)
            if size > BATCH_BYTES or entry is lost[-1]:
                content = {"version": FORMAT_VERSION, "versions": [asdict(version) for version in batch]}
                _publish(folder / f"{time.time_ns()}-{by}.json", dump_json(content))
                batch, size = [], 0
        if lost:
            _prune(folder, sum(len(entry.raw) for entry in lost))

    def remember(self, folder: Path, document: Markdown) -> None:
        # A mere copy, so it is worth no fsync, nor the flush that renaming over a file sets off.
        staged, copy = folder / "last-seen.new", folder / "last-seen.md"
        staged.touch(0o600)
        staged.write_bytes(document.data)
        discard(copy)
        staged.rename(copy)
        self._remembered = stamp(copy), document.data

    def _last_seen(self, folder: Path) -> bytes:
        copy, (known, data) = folder / "last-seen.md", self._remembered
        return data if known and known == stamp(copy) else read_bytes(copy) or b""

    def _folder(self) -> Path:
        return self._in_home if self._in_home.is_dir() else self._in_cache

    @contextmanager
    def _locked(self, folder: Path) -> Iterator[None]:
        with storage_errors("keep history in", folder):
            make_folder(folder)
            with flocked(folder / "lock", os.O_RDWR | os.O_CREAT, self._home.lock_wait):
                yield

    def _load_recent(self, path: Path) -> list[Version]:
        with storage_errors("read", path):
            return _load(path) if path.stat().st_mtime > time.time() - FLAGGED_FOR else []


def _load(path: Path) -> list[Version]:
    rows = parse_document(read_bytes(path), path).get("versions")
    return (
        [revive(Version, row, path) for row in rows if isinstance(row, dict)]
        if isinstance(rows, list)
        else []
    )


def _distinct(folders: list[Folder[list[Version]]]) -> list[Version]:
    batches = sorted((item for folder in folders for item in folder.read().items()), key=lambda item: item[0])
    latest: dict[Note, Version] = {}
    for _, batch in reversed(batches):
        for version in batch if isinstance(batch, list) else ():
            latest.setdefault(version.note, version)
    return list(latest.values())


def _publish(path: Path, data: bytes) -> None:
    staged = path.with_name("batch.new")
    write_durably(staged, data, 0o600)
    staged.replace(path)
    sync_folder(path.parent)


def _prune(folder: Path, just_added: int) -> None:
    """Drop the oldest changes past the bounds. What was just added stays, however large."""
    # Sizing the whole folder takes longer than a put, so small changes only do it now and then.
    if just_added < 64 * 1024 and os.urandom(1)[0] > 7:
        return
    room = max(KEPT_BYTES, 2 * just_added)
    for count, path in enumerate(sorted(folder.glob("*.json"), reverse=True)):
        room -= path.stat().st_size
        if count >= KEPT_CHANGES or (room < 0 and count):
            path.unlink()
