"""An item as one line of a report. No I/O."""

import re
from collections import deque
from collections.abc import Sequence
from typing import Any

from cells.fleet.answers import as_text
from cells.home.text import one_line

VALUE_CHARS = 120
LINE_CHARS = 500


def item_line(identifier: str, item: Any, show_fields: Sequence[str]) -> str:
    if isinstance(item, str):
        return f"- {one_line(item, LINE_CHARS)}"
    parts = [f"- id={one_line(identifier, LINE_CHARS)}"]
    for name in show_fields:
        value = _at_path(item, name)
        if value is None:
            value = _at_any_depth(item, name)
        if value not in (None, ""):
            parts.append(f"{name}: {one_line(as_text(value), VALUE_CHARS)}")
    return " | ".join(parts)


def _at_path(item: dict[str, Any], path: str) -> Any:
    value: Any = item
    for step in path.split("."):
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and re.fullmatch(r"[0-9]{1,9}", step) and int(step) < len(value):
            value = value[int(step)]
        else:
            return None
    return value


def _at_any_depth(item: dict[str, Any], name: str) -> Any:
    """The shallowest member of that name."""
    parents: deque[Any] = deque([item])
    while parents:
        parent = parents.popleft()
        if isinstance(parent, list):
            parents.extend(parent)
        elif isinstance(parent, dict):
            if parent.get(name) is not None:
                return parent[name]
            parents.extend(parent.values())
    return None
