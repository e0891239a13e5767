"""Editing TOML: a top-level key, or anything inside a table of ours such as `[mcp_servers.celldeck]`.

Keys and tables come out line by line, because tomlkit would take the comments after them along.
"""

import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from cells.agent.setup.outcome import cannot_edit, same_settings, with_value, without_value
from cells.home import BadConfig
from cells.home.disk import decode
from cells.home.jsonc import Address
from cells.home.jsontext import BOM

_HEADER = re.compile(r"\s*\[+[\w\"' .-]+.*\]")


def parse(data: bytes, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(data, path).removeprefix(BOM))
    except (ValueError, RecursionError) as error:
        raise BadConfig(f"{path} cannot be parsed: {error}") from None


def set_value(data: bytes, address: Address, value: Any, path: Path) -> bytes:
    return _rewritten(data, address, with_value(parse(data, path), address, value, path), path)


def remove_value(data: bytes, address: Address, path: Path) -> bytes:
    return _rewritten(data, address, without_value(parse(data, path), address), path)


def _rewritten(data: bytes, address: Address, wanted: dict[str, Any], path: Path) -> bytes:
    """Take out the key or table that holds the address, and write it again as `wanted` has it."""
    text = data.decode()
    body = text.removeprefix(BOM)
    bom = text.removesuffix(body)
    newline = "\n"
    if "\r\n" in text:
        newline = "\r\n"
    if len(address) == 1:
        body = _with_key(body, str(address[0]), wanted, newline)
    else:
        body = _with_table(body, str(address[0]), str(address[1]), wanted, newline)
    with suppress(tomllib.TOMLDecodeError):
        if same_settings(tomllib.loads(body), wanted):
            return (bom + body).encode()
    raise cannot_edit(address[:2], path)


def _with_key(text: str, key: str, wanted: dict[str, Any], newline: str) -> str:
    """A top-level key must stand before every table. It goes first, after any `#:schema` line."""
    text = re.sub(rf"(?m)^[ \t]*{re.escape(key)}[ \t]*=.*\n?", "", text, count=1)
    if key not in wanted:
        return text
    line = tomlkit.dumps({key: wanted[key]}).replace("\n", newline)
    directives = re.match(r"(?:#:.*\n)*", text)
    assert directives is not None
    return directives[0] + line + text[directives.end() :]


def _with_table(text: str, parent: str, name: str, wanted: dict[str, Any], newline: str) -> str:
    """The table goes at the end, after a blank line. A text that has no final newline gets none."""
    if text and not text.endswith("\n"):
        return _with_table(text + newline, parent, name, wanted, newline).removesuffix(newline)
    text = _without_table(text, parent, name)
    if name not in wanted[parent]:
        return text
    if text:
        text += newline
    return text + tomlkit.dumps({parent: {name: wanted[parent][name]}}).replace("\n", newline)


def _without_table(text: str, parent: str, name: str) -> str:
    """Drop the table and those under it. Comment lines stay, since they are the user's."""
    our_header = re.compile(rf"""\s*\[\s*["']?{parent}["']?\s*\.\s*["']?{name}["']?\s*[].]""")
    kept: list[str] = []
    in_our_table = False
    for line in text.splitlines(keepends=True):
        if _HEADER.match(line):
            in_our_table = our_header.match(line) is not None
            if in_our_table and kept and not kept[-1].strip():
                kept.pop()  # the blank line that set it apart
        if not in_our_table or line.lstrip()[:1] in ("", "#"):
            kept.append(line)
    return "".join(kept)
