"""The home: the files that the console, the CLI and every agent share."""

from cells.home.errors import (
    BadConfig,
    BadInput,
    Busy,
    Conflict,
    DamagedFile,
    Disabled,
    NotFound,
    Refusal,
    ServiceError,
    StorageError,
)
from cells.home.location import Home

__all__ = [
    "BadConfig",
    "BadInput",
    "Busy",
    "Conflict",
    "DamagedFile",
    "Disabled",
    "Home",
    "NotFound",
    "Refusal",
    "ServiceError",
    "StorageError",
]
