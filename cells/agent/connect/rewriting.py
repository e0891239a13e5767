"""Changing several files of a client together: all of them, or none."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from cells.home import Busy, Home, Refusal
from cells.home.disk import read_bytes
from cells.home.files import StoredFile
from cells.home.locks import PRIVATE

LOCK = PRIVATE + "connect"

# A client takes so long to rewrite a large file that it may have read it before our change, and write it after.
LARGE_BYTES = 256 * 1024
IN_USE_SECONDS, SURVIVAL_SECONDS, ATTEMPTS = 5.0, 0.5, 6


class Edit(NamedTuple):
    path: Path
    apply: Callable[[bytes], bytes]  # pure, and safe to repeat on its own outcome
    removes_if_empty: bool = False


class FileChange(NamedTuple):
    path: Path
    before: bytes
    after: bytes


def plan(edits: list[Edit]) -> list[FileChange]:
    """What the edits would change. A file that cannot be read or parsed is refused here, before any write."""
    changes = []
    for edit in edits:
        before = read_bytes(edit.path) or b""
        after = edit.apply(before)
        if after != before:
            changes.append(FileChange(edit.path, before, after))
    return changes


def rewrite(home: Home, edits: list[Edit]) -> list[FileChange]:
    """Make the edits. If one file cannot be written, those before it are put back."""
    to_change = {change.path for change in plan(edits)}
    edits = [edit for edit in edits if edit.path in to_change]
    changes = []
    with ExitStack() as on_failure:
        for edit in edits:
            existed = edit.path.exists()
            is_contested = existed and _is_large_and_in_use(edit.path)
            change = _write(home, edit.path, edit.apply)
            on_failure.callback(_put_back, home, change, existed)
            if is_contested:
                _write_until_it_stays(home, edit)
            changes.append(change)
        on_failure.pop_all()
    for edit in edits:
        if edit.removes_if_empty:
            _remove_if_empty(home, edit.path)
    return changes


def is_empty(data: bytes) -> bool:
    return data.strip() in (b"", b"{}")


def _write(home: Home, path: Path, apply: Callable[[bytes], bytes]) -> FileChange:
    def change(data: bytes | None) -> tuple[bytes | None, FileChange]:
        before = data or b""
        after = apply(before)
        if after == before:
            return None, FileChange(path, before, after)
        return after, FileChange(path, before, after)

    return StoredFile(home, path, LOCK, shared=True).update(change)


def _is_large_and_in_use(path: Path) -> bool:
    status = path.stat()
    return status.st_size > LARGE_BYTES and time.time() - status.st_mtime < IN_USE_SECONDS


def _write_until_it_stays(home: Home, edit: Edit) -> None:
    for _ in range(ATTEMPTS):
        time.sleep(SURVIVAL_SECONDS)
        change = _write(home, edit.path, edit.apply)
        if change.after == change.before:
            return
    raise Busy(f"another program keeps undoing our change to {edit.path}: close it, and try again")


def _put_back(home: Home, change: FileChange, existed: bool) -> None:
    def undo(data: bytes) -> bytes:
        if data == change.after:
            return change.before
        return data  # the client has written since, and that must stay

    with suppress(Refusal):
        _write(home, change.path, undo)
        if not existed:
            _remove_if_empty(home, change.path)


def _remove_if_empty(home: Home, path: Path) -> None:
    """A link is the user's, so it stays. So does a mounted file, which cannot be removed."""
    if path.is_symlink() or not is_empty(read_bytes(path) or b""):
        return
    with suppress(Refusal, OSError):
        StoredFile(home, path, LOCK, shared=True).remove()
        if path.parent.name == "celldeck":
            path.parent.rmdir()  # a plugin's folder, once its last file has gone
