"""Reaching a file of the home without following a link.

Any agent can write the home, so a link in it could point us at the operator's other files. We open the
home, then each folder inside the one before it, and work on names inside the last. A folder that is held
open cannot be exchanged for a link between a check and a use.
"""

import errno
import os
import stat
from contextlib import suppress
from pathlib import Path

from cells.home.location import Home

_FOLDER_FLAGS = os.O_RDONLY | os.O_DIRECTORY


def open_folder(path: Path, home: Home | None, *, create: bool = False) -> int:
    """A descriptor of the folder, which the caller closes. Raises `OSError` at a link beneath the home."""
    names = _names_beneath(home, path)
    if home is None or names is None:
        return _open_trusted(path, create)
    return _descend(home, names, create)


def open_file(path: Path, flags: int, home: Home | None) -> int:
    """Like `os.open`, but raises `OSError` at a link beneath the home. `O_CREAT` makes the folders too."""
    create = bool(flags & os.O_CREAT)
    names = _names_beneath(home, path)
    if home and names:
        folder = _descend(home, names[:-1], create)
    elif create:
        folder = _open_trusted(path.parent, create)
    else:
        return os.open(path, flags | os.O_NONBLOCK)
    try:
        return _open_or_make(folder, path.name, flags)
    finally:
        os.close(folder)


def open_inside(folder: int, name: str, flags: int) -> int:
    """Open a name in an open folder, unless it is a link. A new file is 0600."""
    try:
        # Without O_NONBLOCK, a named pipe in the file's place would hang us.
        return os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600, dir_fd=folder)
    except OSError as error:
        # Systems differ in the error that they give for a link.
        if error.errno in (errno.ELOOP, errno.ENOTDIR, errno.EMLINK) and _is_link(folder, name):
            cause = f"{name} is a link, and links in the home are not followed: put the real thing there"
            raise OSError(errno.ELOOP, cause) from None
        raise


def names_in(path: Path, home: Home) -> list[str]:
    """What a folder holds; nothing if it does not exist. Raises `OSError` at a link beneath the home."""
    with suppress(FileNotFoundError):
        folder = open_folder(path, home)
        try:
            return os.listdir(folder)
        finally:
            os.close(folder)
    return []


def is_in_home(path: Path, home: Home) -> bool:
    """Whether the path leads through the home, wherever its links would take it from there."""
    return _names_beneath(home, path) is not None


def make_folder(path: Path) -> None:
    """Like `mkdir -p`, but every folder that it creates is 0700. Not for a folder beneath the home."""
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(0o700, exist_ok=True)
        made = os.open(path, _FOLDER_FLAGS | os.O_NOFOLLOW)
        try:
            hand_over(made, path.parent.stat())
        finally:
            os.close(made)


def hand_over(descriptor: int, like: os.stat_result) -> None:
    """When run as root, give what we have just made the owner of `like`, so that its user can still use it."""
    if os.geteuid() == 0:
        with suppress(OSError):  # some file systems have no owners
            os.fchown(descriptor, like.st_uid, like.st_gid)


def make_private_folder(home: Home, *parts: str) -> Path:
    """Make a folder in the private folder, and close the way to it to other users if it was open."""
    path = home.private(*parts)
    make_folder(path)
    own_part = home.private()
    for folder in {own_part.parent, own_part, path}:
        if folder.stat().st_mode & 0o077:
            folder.chmod(0o700)
    return path


def _names_beneath(home: Home | None, path: Path) -> list[str] | None:
    """The names that lead from the home to the path. None for a path elsewhere."""
    if home is None:
        return None
    text = f"{path}/"
    if text.startswith(f"{home.root}/"):
        return text.removeprefix(f"{home.root}/").split("/")[:-1]
    if text.startswith(f"{home.real_root}/"):
        return text.removeprefix(f"{home.real_root}/").split("/")[:-1]
    return None


def _descend(home: Home, names: list[str], create: bool) -> int:
    folder = _open_trusted(home.root, create)
    for name in names:
        try:
            inner = _open_subfolder(folder, name, create)
        finally:
            os.close(folder)
        folder = inner
    return folder


def _open_trusted(path: Path, create: bool) -> int:
    try:
        return os.open(path, _FOLDER_FLAGS)
    except FileNotFoundError:
        if not create:
            raise
    make_folder(path)
    return os.open(path, _FOLDER_FLAGS)


def _open_subfolder(folder: int, name: str, create: bool) -> int:
    try:
        return open_inside(folder, name, _FOLDER_FLAGS)
    except FileNotFoundError:
        if not create:
            raise
    with suppress(FileExistsError):
        os.mkdir(name, 0o700, dir_fd=folder)
    made = open_inside(folder, name, _FOLDER_FLAGS)
    hand_over(made, os.fstat(folder))
    return made


def _open_or_make(folder: int, name: str, flags: int) -> int:
    """Only a file that this call has made is handed over to the folder's owner."""
    if not flags & os.O_CREAT:
        return open_inside(folder, name, flags)
    if not flags & os.O_EXCL:
        with suppress(FileNotFoundError):  # a lock or a log nearly always exists
            return open_inside(folder, name, flags & ~os.O_CREAT)
    try:
        made = open_inside(folder, name, flags | os.O_EXCL)
    except FileExistsError:
        if flags & os.O_EXCL:
            raise
        return open_inside(folder, name, flags & ~os.O_CREAT)
    hand_over(made, os.fstat(folder))
    return made


def _is_link(folder: int, name: str) -> bool:
    return stat.S_ISLNK(os.lstat(name, dir_fd=folder).st_mode)
