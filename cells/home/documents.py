"""Small versioned JSON files, and folders of them."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

from cells.home.disk import Stamp, stamp_of
from cells.home.errors import DamagedFile, Refusal, storage_errors
from cells.home.files import StoredFile
from cells.home.folders import open_folder
from cells.home.jsontext import dump_json, parse_json
from cells.home.location import Home
from cells.home.locks import PRIVATE
from cells.home.text import digest

T = TypeVar("T")
Members = dict[str, Any]

FORMAT_VERSION = 1


class Document(StoredFile):
    """A JSON object with a `version`. Members that we do not know are kept."""

    def load(self) -> Members:
        """The members; only `version` when there is no file yet."""
        return parse_document(self.read(), self.path)

    def edit(self, change: Callable[[Members], T]) -> T:
        """Let `change` alter the members in place, and write them if it did."""

        def apply(data: bytes | None) -> tuple[bytes | None, T]:
            members = parse_document(data, self.path)
            before = dump_json(members)
            result = change(members)
            after = dump_json(members)
            if after == before:
                return None, result
            return after + b"\n", result

        return self.update(apply)


def private_document(home: Home, *parts: str, durable: bool = True) -> Document:
    """A document in the private folder. Those under one top-level name share a lock."""
    return Document(home, home.private(*parts), PRIVATE + parts[0], durable=durable)


def parse_document(data: bytes | None, path: Path) -> Members:
    if data is None:
        return {"version": FORMAT_VERSION}
    members = parse_json(data, path)
    if not isinstance(members, dict):
        raise DamagedFile(f"{path} does not hold a JSON object: mend it or move it away")
    version = members.setdefault("version", FORMAT_VERSION)
    if not isinstance(version, int | float):
        raise DamagedFile(f"{path} has a version that is not a number: mend it or move it away")
    if version > FORMAT_VERSION:
        raise DamagedFile(f"{path} has format version {version}, newer than ours: upgrade celldeck")
    return members


def file_name(identifier: str) -> str:
    """A file name for an id that an agent chose. Different ids get different names."""
    if re.fullmatch(r"[A-Za-z0-9_-]{1,100}", identifier):
        return identifier
    return f"{re.sub(r'[^A-Za-z0-9_-]+', '-', identifier)[:60]}.{digest(identifier)}"


class Folder(Generic[T]):
    """Every file of a folder that ends in `suffix`, parsed again only when it changes.

    Give `home` for a folder that may be in the home, so that a link on the way to it is refused.
    """

    def __init__(self, path: Path, suffix: str, load: Callable[[Path], T], *, home: Home | None = None):
        self.path = path
        self._suffix = suffix
        self._load = load
        self._home = home
        self._loaded: dict[str, tuple[Stamp, T | Refusal]] = {}

    def read(self) -> dict[str, T | Refusal]:
        """By file name less the suffix: what `load` gave, or how it refused."""
        loaded = {}
        for name, current in self._stamps().items():
            known = self._loaded.get(name)
            if known and known[0] == current:
                loaded[name] = known
            else:
                loaded[name] = current, self._try(name)
        self._loaded = loaded
        return {name.removesuffix(self._suffix): value for name, (_, value) in loaded.items()}

    def names(self) -> list[str]:
        """The keys that `read` would give, without reading a file."""
        return [name.removesuffix(self._suffix) for name in self._stamps()]

    def prune(self, before: float) -> None:
        """Delete every file, leftover temporary ones too, that was last written before a time."""
        with storage_errors("read", self.path), suppress(FileNotFoundError), self._opened() as folder:
            for name in os.listdir(folder):
                with suppress(OSError):
                    if os.lstat(name, dir_fd=folder).st_mtime < before:
                        os.unlink(name, dir_fd=folder)

    def _stamps(self) -> dict[str, Stamp]:
        stamps = {}
        with storage_errors("read", self.path), suppress(FileNotFoundError), self._opened() as folder:
            for name in os.listdir(folder):
                if not name.endswith(self._suffix):
                    continue
                try:
                    stamps[name] = stamp_of(os.lstat(name, dir_fd=folder))
                except OSError:  # it has gone since the listing
                    continue
        return stamps

    @contextmanager
    def _opened(self) -> Iterator[int]:
        folder = open_folder(self.path, self._home)
        try:
            yield folder
        finally:
            os.close(folder)

    def _try(self, name: str) -> T | Refusal:
        try:
            return self._load(self.path / name)
        except Refusal as refusal:
            return refusal
