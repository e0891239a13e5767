"""Every way in which a verb can refuse. The message is one line: the cause, then the way out."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class Refusal(Exception):
    """The verb did nothing. The console, the CLI, MCP and the hook all show `str(refusal)`."""


class BadInput(Refusal):
    """An argument is wrong, or past a limit."""


class NotFound(Refusal):
    """No such question, entry, session, watch or profile."""


class Conflict(Refusal):
    """The change's precondition no longer holds: somebody else came first."""


class BadConfig(Refusal):
    """config.jsonc cannot be parsed, or a member of this cell's section is wrong."""


class Disabled(Refusal):
    """The cell's section says `enabled: false`."""


class DamagedFile(Refusal):
    """A file cannot be parsed, is too large or is of a newer format. It is never written over."""


class StorageError(Refusal):
    """The file system refused: a full disk, a read-only home, a missing permission."""


class Busy(StorageError):
    """Another process held a lock for longer than we wait."""


class ServiceError(Refusal):
    """An MCP server, Delx or Nodecode's gateway failed or refused."""


def explained(error: BaseException) -> str:
    """One line for any failure, for where it must be shown or logged and never be fatal."""
    if isinstance(error, Refusal):
        return str(error)
    return f"unexpected {type(error).__name__}: {error}"


@contextmanager
def storage_errors(doing: str, path: Path) -> Iterator[None]:
    """Turn an `OSError` into "cannot DOING PATH: cause"."""
    try:
        yield
    except OSError as error:
        raise storage_error(doing, path, error) from error


def storage_error(doing: str, path: Path, error: OSError) -> StorageError:
    return StorageError(f"cannot {doing} {path}: {error.strerror or error}")
