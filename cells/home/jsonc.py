"""Editing JSON with comments: one value changes and every other byte stays."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tree_sitter_json
from tree_sitter import Language, Node, Parser

from cells.home.errors import BadConfig
from cells.home.files import StoredFile
from cells.home.jsontext import BOM
from cells.home.location import Home
from cells.home.settings import parse_config

# Member names and array positions, from the root down.
Address = Sequence[str | int]

_COMMENT = rb"//[^\n]*+|/\*.*?\*/"
_STRING = rb'"(?:[^"\\]|\\.)*+"'
_UTF8_BOM = BOM.encode()


def edit_config(home: Home, values: dict[tuple[str, ...], Any], *, private: bool = False) -> None:
    """Set members of config.jsonc; None removes one. `private` also makes the file 0600."""

    def change(data: bytes | None) -> tuple[bytes | None, None]:
        edited = data or b""
        for address, value in values.items():
            if value is None:
                edited = remove_value(edited, address, home.config)
            else:
                edited = set_value(edited, address, value, home.config)
        return (None if edited == (data or b"") and not private else edited), None

    StoredFile(home, home.config, "config", shared=True, private=private).update(change)


def set_value(data: bytes, address: Address, value: Any, path: Path) -> bytes:
    """Set a value, making the objects above it. A position past an array's end appends."""
    parse_config(data, path)
    newline = b"\r\n" if b"\r\n" in data else b"\n"
    root = _root(data)
    if root is None:
        data += (newline if data.removeprefix(_UTF8_BOM).strip() else b"") + b"{}" + newline
        return set_value(data, address, value, path)
    node, rest = _descend(root, address)
    fits = bool(rest) and node.type == ("array" if isinstance(rest[0], int) else "object")
    if rest and not fits and node.text not in (b"null", b'""'):
        above = ".".join(map(str, address[: len(address) - len(rest)]))
        raise BadConfig(f"{path}: {above} holds something else than we expect: mend it by hand")
    for step in reversed(rest[1:] if fits else rest):
        value = [value] if isinstance(step, int) else {step: value}
    if fits:
        edited = _append(data, node, rest[0], value, newline)
    else:
        text = _render(value, _indent(data, node.start_byte), newline)
        edited = data[: node.start_byte] + text + data[node.end_byte :]
    parse_config(edited, path)
    return edited


def remove_value(data: bytes, address: Address, path: Path) -> bytes:
    """Remove a member, its duplicates too, or an array's item. Comments around it stay."""
    parse_config(data, path)
    while root := _root(data):
        node, rest = _descend(root, address)
        if rest:
            break
        data = _cut(data, node.parent if node.parent and node.parent.type == "pair" else node)
        if isinstance(address[-1], int):
            break
    parse_config(data, path)
    return data


def _root(data: bytes) -> Node | None:
    # The grammar knows no BOM and no trailing comma: blank them and the comments, so offsets hold.
    plain = re.sub(b"(%b)|%b|\\A%b" % (_STRING, _COMMENT, _UTF8_BOM), _blank, data, flags=re.S)
    plain = re.sub(rb"(%b)|,(?=\s*+[]}])" % _STRING, _blank, plain, flags=re.S)
    values = Parser(Language(tree_sitter_json.language())).parse(plain).root_node.named_children
    return values[0] if values else None


def _blank(match: re.Match[bytes]) -> bytes:
    return match[1] or b" " * len(match[0])


def _descend(node: Node, address: Address) -> tuple[Node, Address]:
    """The deepest value that exists along the address, and the steps that are left."""
    for depth, step in enumerate(address):
        children = node.named_children
        if isinstance(step, int):
            found = children[step : step + 1] if node.type == "array" else []
        else:
            pairs = [pair.named_children for pair in children] if node.type == "object" else []
            found = [value for key, value in pairs if json.loads(key.text or b"") == step]
        if not found:
            return node, address[depth:]
        node = found[-1]  # of duplicate keys the last counts
    return node, ()


def _append(data: bytes, container: Node, step: str | int, value: Any, newline: bytes) -> bytes:
    close = container.end_byte - 1
    end = len(data[:close].rstrip())  # after the last item, and after its comma and comments
    last = container.named_children[-1] if container.named_children else None
    outer = _indent(data, container.start_byte)
    on_one_line = b"\n" not in data[container.start_byte : close]
    indent = outer + b"  "
    if last and b"\n" in data[container.start_byte : last.start_byte]:
        indent = _indent(data, last.start_byte)
    name = b"" if isinstance(step, int) else _render(step, b"", newline) + b": "
    if last and on_one_line:
        item = b" " + name + json.dumps(value, ensure_ascii=False).encode()
    else:
        item = newline + indent + name + _render(value, indent, newline)
    if last is None:
        return data[:end] + item + (newline + outer if on_one_line else b"") + data[end:]
    if _comma_after(data, last.end_byte) is not None:
        return data[:end] + item + b"," + data[end:]
    return data[: last.end_byte] + b"," + data[last.end_byte : end] + item + data[end:]


def _cut(data: bytes, item: Node) -> bytes:
    """Remove an item with its comma: the inverse of `_append`."""
    before = data[: item.start_byte].rstrip()
    gap, after = data[len(before) : item.start_byte], data[item.end_byte :]
    if (comma := _comma_after(data, item.end_byte)) is not None:
        after = data[item.end_byte : comma] + data[comma + 1 :]
    elif (previous := item.prev_named_sibling) and (comma := _comma_after(data, previous.end_byte)):
        before = before[:comma] + before[comma + 1 :]
    # A line comment before the item must not swallow what follows it.
    if b"//" in before.rpartition(b"\n")[2] and not after.startswith((b"\n", b"\r\n")):
        return before + gap + after
    emptied = (
        item.parent and item.parent.start_byte == len(before) - 1 and after.lstrip().startswith((b"}", b"]"))
    )
    return before + (after.lstrip() if emptied else after)


def _comma_after(data: bytes, offset: int) -> int | None:
    match = re.compile(rb"(?:\s|%b)*+," % _COMMENT, re.S).match(data, offset)
    return match.end() - 1 if match else None


def _indent(data: bytes, offset: int) -> bytes:
    line = data[data.rfind(b"\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip())]


def _render(value: Any, indent: bytes, newline: bytes) -> bytes:
    flat = isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, indent=None if flat else 2)
    return text.encode(errors="replace").replace(b"\n", newline + indent)
