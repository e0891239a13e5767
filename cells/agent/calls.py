"""A tool call in a few words, and the files that it aims at."""

import re
from typing import Any

from cells.governor import Event, ToolResult
from cells.home.masking import command_excerpt, excerpt

WORDS_CHARS = 160
PATCH_START = "*** Begin Patch"
PATCH_ARGUMENTS = ("command", "cmd", "patchText")
PATCH_CHARS = 8000
TELLING_ARGUMENTS = (
    "command",
    "cmd",
    "file_path",
    "filePath",
    "path",
    "url",
    "query",
    "pattern",
    "description",
)


def call_words(tool: str, arguments: Any) -> str:
    """One masked line: a shell command by itself, and any other call as the tool and its main argument."""
    if not isinstance(arguments, dict):
        return excerpt(tool, WORDS_CHARS)
    for name in TELLING_ARGUMENTS:
        value = arguments.get(name)
        if value and isinstance(value, str):
            if value.startswith(PATCH_START):
                value = _patched_files(value)
            elif name in ("command", "cmd"):
                return command_excerpt(value, WORDS_CHARS)
            words = f"{tool} {value[: WORDS_CHARS + 1000]}"
            if name == "url":
                return command_excerpt(words, WORDS_CHARS)
            return excerpt(words, WORDS_CHARS)
    return excerpt(tool, WORDS_CHARS)


def with_files(event: Event) -> Event:
    """The event as the governor takes it. A call's files are named apart if a client spells them its own way."""
    if not isinstance(event, ToolResult):
        return event
    arguments = event.arguments
    if not isinstance(arguments, dict):
        arguments = {"command": arguments}
    for name in PATCH_ARGUMENTS:
        script = arguments.get(name)
        if isinstance(script, list):
            script = " ".join(map(str, script))
        # A shell command may stand in front of the patch.
        if isinstance(script, str) and PATCH_START in script[:200]:
            return event._replace(files=_patched_files(script[:PATCH_CHARS]))
    if arguments.get("filePath"):
        return event._replace(files=str(arguments["filePath"]))
    return event


def _patched_files(patch: str) -> str:
    return " ".join(re.findall(r"^\*\*\* \w+ File: (.+)", patch, re.MULTILINE))
