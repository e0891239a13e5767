"""Taking each line of a text answer for an item. No I/O."""

import re

from cells.fleet import wording
from cells.fleet.answers import Answer, Items, NotJson, as_text, failed, parsed
from cells.fleet.items import Search
from cells.home.jsontext import BOM
from cells.home.text import digest, one_line

ID_CHARS = 200  # Nodecode cuts a longer id
_OPENS_WITH_NOTHING = r"(?i)\W*(?:no|nothing|none|empty|found 0|0|there (?:are|is) no)\b"


def find_lines(answer: Answer) -> Items:
    """Each line of the answer that is not blank. Raises `Unreadable` for a failed read."""
    answer.require_readable()
    text = answer.text().removeprefix(BOM)
    lines = [line.strip() for line in _all_lines(text) if line.strip()]
    if len(lines) == 1 and re.match(_OPENS_WITH_NOTHING, lines[0]) and wording.says_nothing_found(lines[0]):
        lines = []
    if not answer.embedded:
        lines += [resource["uri"] for resource in answer.resources]
    return {_line_id(line): line for line in lines}


def _all_lines(text: str) -> list[str]:
    """Of a JSON list, its elements are the lines."""
    if wording.reads_as_a_failure(text):
        raise failed(text)
    try:
        value = parsed(text)
    except NotJson:
        return text.splitlines()
    if isinstance(value, list):
        return [as_text(element) for element in value]
    search = Search("", [value])
    if search.complaint is not None:
        raise failed(search.complaint)
    if isinstance(value, dict) and len(value) == 1:
        (only_member,) = value.values()
        if isinstance(only_member, str | list):
            return _all_lines(as_text(only_member))
    if value in (None, {}):
        return []
    return text.splitlines()


def _line_id(line: str) -> str:
    """The line itself. A long one ends in a fingerprint, so that two with the same opening stay apart."""
    line = one_line(line)
    if len(line) <= ID_CHARS:
        return line
    return f"{line[: ID_CHARS - 17]} {digest(line)}"
