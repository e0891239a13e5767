"""A tool call in a few words."""

from typing import Any

from cells.home.masking import excerpt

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
    """One masked line: a shell command as it is, and any other call as the tool and its main argument."""
    if not isinstance(arguments, dict):
        return excerpt(tool, WORDS_CHARS)
    for name in TELLING_ARGUMENTS:
        value = arguments.get(name)
        if value and isinstance(value, str):
            is_shell_command = name in ("command", "cmd") and not value.startswith("*** Begin Patch")
            words = value if is_shell_command else f"{tool} {value[: WORDS_CHARS + 1000]}"
            return excerpt(words, WORDS_CHARS)
    return excerpt(tool, WORDS_CHARS)
