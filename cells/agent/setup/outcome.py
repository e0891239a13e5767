"""What an edit should lead to. The TOML and YAML editors splice text, then check the result against this."""

import copy
from pathlib import Path
from typing import Any

from cells.home import BadConfig
from cells.home.jsonc import Address, nested, unexpected_value


def with_value(members: dict[str, Any], address: Address, value: Any, path: Path) -> dict[str, Any]:
    """A copy with the value set. A position past a list's end appends."""

    def put(container: Any, depth: int) -> Any:
        if depth == len(address) or container is None:
            return nested(address[depth:], value)
        step = address[depth]
        if isinstance(step, str) and isinstance(container, dict):
            return container | {step: put(container.get(step), depth + 1)}
        if isinstance(step, int) and isinstance(container, list) and step >= len(container):
            return [*container, put(None, depth + 1)]
        raise unexpected_value(address[:depth], path)

    changed: dict[str, Any] = put(members, 0)
    return changed


def without_value(members: dict[str, Any], address: Address) -> dict[str, Any]:
    """A copy without the value, which must be there."""

    def drop(container: Any, steps: Address) -> Any:
        changed = copy.copy(container)
        if len(steps) == 1:
            del changed[steps[0]]
        else:
            changed[steps[0]] = drop(container[steps[0]], steps[1:])
        return changed

    remaining: dict[str, Any] = drop(members, address)
    return remaining


def same_settings(first: Any, second: Any) -> bool:
    """Equality, but an empty table or list is the same as none: these formats often cannot tell them apart."""
    return bool(_without_empties(first) == _without_empties(second))


def cannot_edit(address: Address, path: Path) -> BadConfig:
    name = ".".join(step for step in address if isinstance(step, str))
    return BadConfig(
        f"{path}: {name} cannot be changed without changing something else: "
        "write it and what holds it in the plain way, one member a line"
    )


def _without_empties(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    members = {name: _without_empties(member) for name, member in value.items()}
    return {name: member for name, member in members.items() if member not in (None, {}, [])}
