"""Editing YAML: one value changes, and the user's other lines stay as they are.

ruamel.yaml says where each value stands, and the text is spliced there. Its own writer is not used, because
it lays the whole file out anew. An edit counts only if the result reads back as the wanted settings, so one
that would reach other values, as through an anchor, is refused.
"""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from cells.agent.setup.outcome import cannot_edit, same_settings, with_value, without_value
from cells.home import BadConfig
from cells.home.disk import decode
from cells.home.jsonc import Address, nested
from cells.home.jsontext import BOM


def parse(data: bytes, path: Path) -> dict[str, Any]:
    try:
        members = _reader().load(decode(data, path))
    except (YAMLError, ValueError, RecursionError) as error:
        # The error's full text quotes the file, which may hold keys.
        mark = getattr(error, "problem_mark", None)
        if mark is None:
            raise BadConfig(f"{path} cannot be parsed as YAML") from None
        cause = str(getattr(error, "problem", "")).partition(" with value")[0]
        raise BadConfig(f"{path} cannot be parsed: line {mark.line + 1}: {cause}") from None
    if members is None:
        return {}
    if not isinstance(members, dict):
        raise BadConfig(f"{path} does not hold a YAML mapping")
    return members


def set_value(data: bytes, address: Address, value: Any, path: Path) -> bytes:
    wanted = with_value(parse(data, path), address, value, path)
    text = _Text(data)
    text.set(address, value)
    return _checked(text, wanted, address, path)


def remove_value(data: bytes, address: Address, path: Path) -> bytes:
    wanted = without_value(parse(data, path), address)
    text = _Text(data)
    text.remove(address)
    return _checked(text, wanted, address, path)


def _checked(text: "_Text", wanted: dict[str, Any], address: Address, path: Path) -> bytes:
    edited = (text.bom + text.body).encode()
    with suppress(BadConfig):
        if same_settings(parse(edited, path), wanted):
            return edited
    raise cannot_edit(address, path)


def _reader() -> YAML:
    return YAML(typ="safe", pure=True)


class _Entry:
    """A mapping's member or a sequence's item. A member starts at its name; `parent` is None for the root."""

    def __init__(self, step: str | int, first: Node, value: Node, parent: Node | None):
        self.step = step
        self.start: int = first.start_mark.index
        self.value = value
        self.parent = parent


class _Text:
    """A file's text, for one edit."""

    def __init__(self, data: bytes):
        text = data.decode()
        self.body = text.removeprefix(BOM)
        self.bom = text.removesuffix(self.body)
        self._root: Node | None = _reader().compose(self.body)
        self._newline = "\n"
        if "\r\n" in text:
            self._newline = "\r\n"

    def set(self, address: Address, value: Any) -> None:
        if self._root is None or isinstance(self._root, ScalarNode):
            self._insert_lines(len(self.body), _block(nested(address, value), 0))
            return
        entry, missing = self._descend(self._root, address)
        addition = nested(missing, value)
        if missing and _is_block(entry.value):
            last = _entries(entry.value)[-1]
            self._insert_lines(self._end_of_lines(last), _block(addition, self._indent(last)))
        elif missing and _is_flow(entry.value):
            self._append_to_flow(entry.value, addition)
        elif _is_block(entry.value) or _is_blank(entry.value):
            self._replace_block(entry, addition)
        else:
            self._splice(entry.value.start_mark.index, entry.value.end_mark.index, _flow(addition))

    def remove(self, address: Address) -> None:
        assert self._root is not None
        entry, missing = self._descend(self._root, address)
        if missing or entry.parent is None:
            return  # it comes from a merge key, so the check refuses the edit
        if _is_block(entry.parent):
            start, end = self._line_start(entry.start), self._end_of_lines(entry)
            if not self.body[:end].endswith("\n"):
                start = len(self.body[:start].removesuffix(self._newline))
            self._splice(start, end, "")
            return
        siblings = _entries(entry.parent)
        position = [sibling.step for sibling in siblings].index(entry.step)
        start, end = entry.start, entry.value.end_mark.index
        if position > 0:
            start = siblings[position - 1].value.end_mark.index
        elif len(siblings) > 1:
            end = siblings[1].start
        comments = re.findall(r"\s+#.*\n\s*", self.body[start : entry.start])
        self._splice(start, end, "".join(comments))

    def _descend(self, root: Node, address: Address) -> tuple[_Entry, Address]:
        """The deepest entry that exists along the address, and the steps that are left."""
        entry = _Entry("", root, root, None)
        for depth, step in enumerate(address):
            matches = [child for child in _entries(entry.value) if child.step == step]
            if not matches:
                return entry, address[depth:]
            entry = matches[0]
        return entry, ()

    def _append_to_flow(self, collection: Node, addition: Any) -> None:
        item = _flow(addition)[1:-1]
        entries = _entries(collection)
        if entries:
            end = entries[-1].value.end_mark.index
            self._splice(end, end, f", {item}")
        else:
            closing = collection.end_mark.index - 1
            self._splice(closing, closing, item)

    def _replace_block(self, entry: _Entry, value: Any) -> None:
        """Keep the line with the member's name, and put the value on the lines below it."""
        below = self._line_end(entry.start)
        if _is_block(entry.value):
            self._splice(below, self._end_of_lines(entry), "")
        self._insert_lines(below, _block(value, self._indent(entry) + 2))

    def _end_of_lines(self, entry: _Entry) -> int:
        """An entry of a block takes its own line and those under it, up to the last that is no comment."""
        indent = self._indent(entry)
        end = offset = self._line_end(entry.start)
        while offset < len(self.body):
            line = self.body[offset : self._line_end(offset)]
            offset += len(line)
            content = line.lstrip()
            if not content or content.startswith("#"):
                continue
            depth = len(line) - len(content)
            # A member's list may stand as far left as the member's name.
            is_own_item = isinstance(entry.step, str) and depth == indent and re.match(r"-\s", content)
            if depth <= indent and not is_own_item:
                break
            end = offset
        return end

    def _insert_lines(self, offset: int, lines: list[str]) -> None:
        text = self._newline.join(lines)
        if offset == 0 or self.body[offset - 1] == "\n":
            self._splice(offset, offset, text + self._newline)
        else:
            self._splice(offset, offset, self._newline + text)

    def _splice(self, start: int, end: int, text: str) -> None:
        self.body = self.body[:start] + text + self.body[end:]

    def _indent(self, entry: _Entry) -> int:
        line = self.body[self._line_start(entry.start) : entry.start]
        return len(line) - len(line.lstrip())

    def _line_start(self, offset: int) -> int:
        return self.body.rfind("\n", 0, offset) + 1

    def _line_end(self, offset: int) -> int:
        """Just past the line's newline."""
        return self.body.find("\n", offset) + 1 or len(self.body)


def _entries(node: Node) -> list[_Entry]:
    if isinstance(node, MappingNode):
        return [_Entry(str(key.value), key, value, node) for key, value in node.value]
    if isinstance(node, SequenceNode):
        return [_Entry(position, item, item, node) for position, item in enumerate(node.value)]
    return []


def _is_flow(node: Node) -> bool:
    return isinstance(node, MappingNode | SequenceNode) and bool(node.flow_style)


def _is_block(node: Node) -> bool:
    return isinstance(node, MappingNode | SequenceNode) and not node.flow_style


def _is_blank(node: Node) -> bool:
    """Whether nothing follows the member's colon."""
    return isinstance(node, ScalarNode) and not node.value and not node.style


def _flow(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)  # JSON is YAML, and leaves no doubt about a value's type


def _block(value: Any, indent: int) -> list[str]:
    """Lines for a value. Its member names are ours, so they need no quotes."""
    margin = " " * indent
    if isinstance(value, list) and value:
        return [f"{margin}- {_flow(item)}" for item in value]
    if not (isinstance(value, dict) and value):
        return [margin + _flow(value)]
    lines = []
    for name, member in value.items():
        if isinstance(member, dict | list) and member:
            lines += [f"{margin}{name}:", *_block(member, indent + 2)]
        else:
            lines.append(f"{margin}{name}: {_flow(member)}")
    return lines
