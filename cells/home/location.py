"""Where the home is, found as Nodecode finds it."""

import functools
import os
import re
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from cells.home.errors import BadInput, NotFound, StorageError

PROFILE_NAME = r"[a-z0-9][a-z0-9_-]{0,63}"
PRIVATE_ROOT = ".local/state/celldeck"


@dataclass(frozen=True)
class Home:
    """A Nodecode home, and how this process may use it. The folder need not exist yet."""

    root: Path
    read_only: bool = False
    lock_wait: float = 10.0
    clock: Callable[[], float] = time.time

    @staticmethod
    def find(directory: str | os.PathLike[str] | None = None, profile: str | None = None) -> "Home":
        """The first of: `directory`, `profile`, NODECODE_HOME, the active profile, ~/.nodecode."""
        return Home(Path(os.path.abspath(os.path.expanduser(directory or _chosen_root(profile)))))

    @functools.cached_property
    def real_root(self) -> str:
        """Where the home is once links are followed: the home itself may be one."""
        return os.path.realpath(self.root)

    @functools.cached_property
    def config(self) -> Path:
        return self.root / "config.jsonc"

    @property
    def cache(self) -> Path:
        """This home's folder in the user's cache: deletable at any time, never holds a credential."""
        base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        return base / "celldeck" / f"{self.root.name.lstrip('.')[:40]}-{zlib.crc32(bytes(self.root)):08x}"

    def own(self, *parts: str) -> Path:
        """A path under celldeck/, where we keep what Nodecode's formats cannot hold."""
        return self.root.joinpath("celldeck", *parts)

    def private(self, *parts: str) -> Path:
        """A path in this home's private folder, which only the operator's unsandboxed processes can write.

        It depends on HOME alone, because clients strip other variables from the servers that they start.
        The name is short, because a socket's whole path has about 100 bytes.
        """
        return _private_part(os.path.expanduser("~"), self.real_root).joinpath(*parts)

    def resolve(self, setting: str) -> Path:
        """A path from a setting: absolute, under `~/`, or under the home."""
        return self.root / os.path.expanduser(setting)

    def require_writable(self) -> None:
        if self.read_only:
            raise StorageError("celldeck was started with --read-only, so it changes nothing")

    def nodecode_is_running(self) -> bool:
        """Whether a Nodecode holds this home. Tests its lock and never takes it."""
        try:
            lock = os.open(self.root / "history.db.lock", os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        except OSError:
            return False
        try:
            os.lockf(lock, os.F_TEST, 0)
        except OSError as error:
            return isinstance(error, BlockingIOError | PermissionError)
        finally:
            os.close(lock)
        return False


def private_root() -> Path:
    """The folder that holds every home's private folder."""
    return Path.home() / PRIVATE_ROOT


@functools.lru_cache(maxsize=16)
def _private_part(user_folder: str, real_root: str) -> Path:
    return Path(user_folder, PRIVATE_ROOT, f"{zlib.crc32(os.fsencode(real_root)):08x}")


def abbreviate(path: Path) -> str:
    """The path as people write it, with `~` for their home folder."""
    if Path.home() in path.parents:
        return f"~/{path.relative_to(Path.home())}"
    return str(path)


def _chosen_root(profile: str | None) -> Path:
    default = Path.home() / ".nodecode"
    if profile is not None:
        return _profile_root(default, profile)
    named = os.environ.get("NODECODE_HOME", "").strip()
    if named:
        return Path(named)
    try:
        return _profile_root(default, (default / "active-profile").read_text("utf-8-sig").strip())
    except (OSError, UnicodeError, BadInput, NotFound):
        return default


def _profile_root(default: Path, name: str) -> Path:
    if name == "default":
        return default
    if not re.fullmatch(PROFILE_NAME, name):
        raise BadInput(f"{name!r} is not a profile name: use up to 64 of a-z, 0-9, _ and -")
    root = default / "profiles" / name
    if not root.is_dir():
        raise NotFound(f"no profile {name}: {abbreviate(root)} does not exist")
    return root
