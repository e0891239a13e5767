"""Finding the client's own settings that keep us from working."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from cells.agent.setup.draft import MISSING, Draft
from cells.home.disk import read_bytes
from cells.home.location import abbreviate


class Problem(NamedTuple):
    text: str
    mend: str


class Setting(NamedTuple):
    value: Any  # None if no file sets it
    file: str


def deciding_setting(paths: Iterable[Path], *names: str) -> Setting:
    """A setting from the first file that has it. Give the file that overrides the others first."""
    for path in paths:
        value = Draft(read_bytes(path) or b"", path).get(names)
        if value is not MISSING:
            return Setting(value, abbreviate(path))
    return Setting(None, "")
