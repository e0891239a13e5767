"""A tool call in a few words."""

import re
from typing import Any

from cells.home.masking import command_excerpt, excerpt

WORDS_CHARS = 160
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
            if value.startswith("*** Begin Patch"):
                value = " ".join(re.findall(r"^\*\*\* \w+ File: (.+)", value, re.MULTILINE))
            elif name in ("command", "cmd"):
                return command_excerpt(value, WORDS_CHARS)
            words = f"{tool} {value[: WORDS_CHARS + 1000]}"
            if name == "url":
                return command_excerpt(words, WORDS_CHARS)
            return excerpt(words, WORDS_CHARS)
    return excerpt(tool, WORDS_CHARS)
