"""Where a Qwen Code keeps its files, and whether a person is at it."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from cells.agent.clients.event import Event
from cells.agent.clients.shared.transcripts import as_object, parsed
from cells.home.processes import arguments_of

# With one of these, a program drives it through any number of turns.
DRIVEN_FLAGS = {"--acp", "--experimental-acp", "--input-format", "serve"}


def users_folder(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("QWEN_HOME") or "~/.qwen").expanduser().absolute()


def whereabouts(event: Event) -> dict[str, Any]:
    where = event.whereabouts()
    return where | {"headless": not is_interactive(event, where["pid"])}


def is_interactive(event: Event, pid: int) -> bool:
    """By its own list of sessions. Its flags cannot tell: a bare prompt or a pipe also makes a headless run."""
    with suppress(OSError):
        listed = (users_folder(event.context.environment) / "sessions" / f"{pid}.json").read_bytes()
        return bool(as_object(parsed(listed)).get("kind", "tui") == "tui")
    return False


def is_driven(pid: int) -> bool:
    return any(argument.partition("=")[0] in DRIVEN_FLAGS for argument in arguments_of(pid))
