"""Editing JSON with comments: one value changes and every other byte stays."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cells.home.errors import BadConfig
from cells.home.files import StoredFile
from cells.home.jsonspans import Outline, Span, comma_after
from cells.home.jsontext import BOM
from cells.home.location import Home
from cells.home.settings import parse_config

# Member names and array positions, from the root down.
Address = Sequence[str | int]

_SURROGATES = re.compile(rb"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(?P<lone>ud[89a-f]\w\w))", re.IGNORECASE)


def edit_config(home: Home, values: dict[tuple[str, ...], Any], *, private: bool = False) -> None:
    """Set members of config.jsonc; None removes one. `private` also makes the file 0600."""

    def change(data: bytes | None) -> tuple[bytes | None, None]:
        before = edited = data or b""
        parse_config(before, home.config)
        for address, value in values.items():
            if value is None:
                edited = remove_value(edited, address, home.config)
            else:
                edited = set_value(edited, address, value, home.config)
        if edited == before and not private:
            return None, None
        return edited, None

    StoredFile(home, home.config, "config", shared=True, private=private).update(change)


def parse(data: bytes, path: Path) -> dict[str, Any]:
    """The file's members. Half a surrogate pair, which JavaScript writes for a cut emoji, reads as U+FFFD."""

    def readable(escape: re.Match[bytes]) -> bytes:
        if escape["lone"]:
            return rb"\ufffd"
        return escape[0]

    return parse_config(_SURROGATES.sub(readable, data), path)


def set_value(data: bytes, address: Address, value: Any, path: Path) -> bytes:
    """Set a value, making the objects above it. A position past an array's end appends."""
    parse(data, path)
    outline = Outline(data)
    if outline.root is None:
        return set_value(_with_empty_object(data), address, value, path)
    way = outline.descend(outline.root, address)
    found, reached, missing = way[-1], address[: len(way) - 1], address[len(way) - 1 :]
    text = data[found.value_start : found.end]
    if not missing or text in (b"null", b'""'):
        new = _render(nested(missing, value), _indent(data, found.value_start), _newline(data))
        edited = data[: found.value_start] + new + data[found.end :]
    elif text.startswith(_opening_bracket(missing[0])):
        edited = _append(data, found, outline.children(found), missing[0], nested(missing[1:], value))
    else:
        raise unexpected_value(reached, path)
    parse(edited, path)
    return edited


def remove_value(data: bytes, address: Address, path: Path) -> bytes:
    """Remove a member, its duplicates too, or an array's item. Comments around it stay."""
    parse(data, path)
    outline = Outline(data)
    if outline.root is None:
        return data
    way = outline.descend(outline.root, address)
    if len(way) <= len(address):
        return data
    container, item = way[-2:]
    edited = _cut(data, container, outline.children(container), item)
    if isinstance(address[-1], str):
        return remove_value(edited, address, path)
    parse(edited, path)
    return edited


def nested(steps: Address, value: Any) -> Any:
    """The value inside new objects and arrays, one for each step."""
    for step in reversed(steps):
        value = [value] if isinstance(step, int) else {step: value}
    return value


def unexpected_value(address: Address, path: Path) -> BadConfig:
    name = ".".join(map(str, address))
    return BadConfig(f"{path}: {name} holds something else than we expect: mend it by hand")


def _opening_bracket(step: str | int) -> bytes:
    if isinstance(step, int):
        return b"["
    return b"{"


def _with_empty_object(data: bytes) -> bytes:
    newline = _newline(data)
    if data.removeprefix(BOM.encode()).strip():
        data += newline  # ends a comment
    return data + b"{}" + newline


def _append(data: bytes, container: Span, items: list[Span], step: str | int, value: Any) -> bytes:
    """Add a last item, laid out like the others: on their line or its own, with a trailing comma or none."""
    newline = _newline(data)
    closing = container.end - 1
    end = len(data[:closing].rstrip())  # after the last item, and after its comma and comments
    on_one_line = b"\n" not in data[container.value_start : closing]
    outer_indent = _indent(data, container.value_start)
    indent = outer_indent + b"  "
    if items and b"\n" in data[container.value_start : items[-1].start]:
        indent = _indent(data, items[-1].start)

    name = b""
    if isinstance(step, str):
        name = _render(step, b"", newline) + b": "
    if items and on_one_line:
        item = b" " + name + json.dumps(value, ensure_ascii=False).encode(errors="replace")
    else:
        item = newline + indent + name + _render(value, indent, newline)

    if not items:
        if on_one_line:
            item += newline + outer_indent
        return data[:end] + item + data[end:]
    last_end = items[-1].end
    if comma_after(data, last_end) is not None:
        return data[:end] + item + b"," + data[end:]
    return data[:last_end] + b"," + data[last_end:end] + item + data[end:]


def _cut(data: bytes, container: Span, items: list[Span], item: Span) -> bytes:
    """Remove an item with its comma. Cutting what `_append` added gives back the bytes from before."""
    before = data[: item.start].rstrip()
    gap = data[len(before) : item.start]
    after = data[item.end :]
    position = items.index(item)
    comma = comma_after(data, item.end)
    if comma is not None:
        after = data[item.end : comma] + data[comma + 1 :]
    elif position > 0:
        comma = comma_after(data, items[position - 1].end)
        assert comma is not None
        before = before[:comma] + before[comma + 1 :]

    # A line comment before the item must not swallow what follows it.
    follows_comment = b"\n" in gap and b"//" in before.rpartition(b"\n")[2]
    if follows_comment and not after.startswith((b"\n", b"\r\n")):
        return before + gap + after
    opens_just_before = container.value_start == len(before) - 1
    if opens_just_before and after.lstrip().startswith((b"}", b"]")):
        return before + after.lstrip()
    return before + after


def _newline(data: bytes) -> bytes:
    if b"\r\n" in data:
        return b"\r\n"
    return b"\n"


def _indent(data: bytes, offset: int) -> bytes:
    line = data[data.rfind(b"\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip())]


def _render(value: Any, indent: bytes, newline: bytes) -> bytes:
    step: int | None = 2
    if isinstance(value, list) and not any(isinstance(item, dict | list) for item in value):
        step = None  # a list of plain values stays on one line
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, indent=step)
    return text.encode(errors="replace").replace(b"\n", newline + indent)
