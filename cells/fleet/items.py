"""Finding the items in a tool's answer. No I/O."""

import json
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from cells.home.errors import Refusal, ServiceError
from cells.home.jsontext import DEPTH_LIMIT, parse_json, too_deep
from cells.home.masking import excerpt
from cells.home.text import one_line

VALUE_CHARS = 120


@dataclass
class Found:
    """`items` is by id, in the answer's order. `strays`: it lists things that have no id, or is mere text."""

    items: dict[str, dict[str, Any]] = field(default_factory=dict)
    strays: bool = False


def find_items(answer: Any, id_field: str) -> Found:
    """Each outermost object with a scalar id. Raises `ServiceError` where the answer says that it failed."""
    found = Found()
    pending: list[tuple[Any, int, bool]] = [(answer, 0, False)]
    while pending:
        value, depth, listed = pending.pop()
        if depth > DEPTH_LIMIT:
            raise too_deep("the tool's answer")
        value = _unwrapped(value)
        if isinstance(value, list):
            pending += [(child, depth + 1, True) for child in reversed(value)]
        elif isinstance(value, dict) and (identifier := _id_of(value.get(id_field))):
            found.items.setdefault(identifier, value)
        elif isinstance(value, dict):
            _check_success(value)
            pending += [(child, depth + 1, False) for child in reversed(value.values())]
            found.strays |= listed and depth > 1
        else:
            if depth == 1 and isinstance(value, str) and value.lstrip().lower().startswith("error"):
                _check_success({"error": value})  # a server that forgot to say isError
            found.strays |= listed and bool(value)
    return found


def item_line(identifier: str, item: dict[str, Any], show_fields: Sequence[str]) -> str:
    values = ((name, _field(item, name)) for name in show_fields)
    shown = (f"{name}: {_text(value)}" for name, value in values if value not in (None, ""))
    return " | ".join([f"- id={one_line(identifier, 500)}", *shown])


def _unwrapped(value: Any) -> Any:
    """A JSON document that a relay has wrapped in a string."""
    if isinstance(value, str) and value.lstrip("\ufeff \t\r\n").startswith(("{", "[", '"')):
        try:
            return _unwrapped(parse_json(value, "the tool's answer"))
        except Refusal as refusal:
            if "nested deeper" in str(refusal):
                raise
    return value


def _id_of(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value) if type(value) in (str, int, float) else ""


def _check_success(wrapper: dict[str, Any]) -> None:
    error = wrapper.get("error")
    if error or wrapper.get("successful") is False or wrapper.get("success") is False:
        cause = error.get("message") or error if isinstance(error, dict) else error or wrapper.get("message")
        raise ServiceError(f"the tool says that it failed: {excerpt(str(cause or 'no reason given'), 200)}")


def _field(item: dict[str, Any], name: str) -> Any:
    """By its dotted path, else by that name at the shallowest depth."""
    value: Any = item
    for step in name.split("."):
        if isinstance(value, list) and step.isascii() and step.isdigit() and int(step[:9]) < len(value):
            value = value[int(step[:9])]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    level: deque[Any] = deque([item])
    while value is None and level:
        if isinstance(parent := level.popleft(), dict):
            value = parent.get(name)
            level.extend(parent.values())
        elif isinstance(parent, list):
            level.extend(parent)
    return value


def _text(value: Any) -> str:
    return one_line(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), VALUE_CHARS)
