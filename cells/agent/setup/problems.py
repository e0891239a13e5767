"""Finding the client's own settings that keep us from working."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from cells.agent.setup.draft import MISSING, Draft
from cells.agent.tool_names import SERVER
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


def disabled_hooks_problems(paths: list[Path], title: str) -> Iterator[Problem]:
    disabled = deciding_setting(paths, "disableAllHooks")
    if disabled.value is True:
        yield Problem(
            f"disableAllHooks is on in {disabled.file}, so our hooks do not run",
            f"Remove that setting, and restart {title}.",
        )


def server_list_problems(paths: list[Path], title: str) -> Iterator[Problem]:
    allowed = deciding_setting(paths, "mcp", "allowed")
    if isinstance(allowed.value, list) and allowed.value and SERVER not in allowed.value:
        yield Problem(
            f"mcp.allowed in {allowed.file} leaves our server out, so our tools are missing",
            f"Add {SERVER} to that list, and restart {title}.",
        )
    excluded = deciding_setting(paths, "mcp", "excluded")
    if isinstance(excluded.value, list) and SERVER in excluded.value:
        yield Problem(
            f"mcp.excluded in {excluded.file} names our server, so our tools are missing",
            f"Remove {SERVER} from that list, and restart {title}.",
        )
