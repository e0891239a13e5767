"""Building records from stored JSON. A record that comes out has the types that its class declares."""

import dataclasses
import functools
from collections.abc import Mapping
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin

from cells.home.errors import DamagedFile

T = TypeVar("T")


def revive(record: type[T], members: object, name: object) -> T:
    """Build a dataclass or a named tuple. A null member counts as missing. `name` is the file's, for a refusal."""
    if not isinstance(members, Mapping):
        raise DamagedFile(f"{name} has a record that is not a JSON object: mend the file or move it away")
    known = {}
    for member, kind in _declared(record).items():  # type: ignore[arg-type]
        value = members.get(member)
        if value is None:
            continue
        try:
            known[member] = fitted(value, kind)
        except (TypeError, ValueError, OverflowError):
            raise DamagedFile(f"{name}: {member} has the wrong type: mend the file or move it away") from None
    try:
        return record(**known)
    except TypeError:
        raise DamagedFile(f"{name} lacks a required member: mend the file or move it away") from None


def fitted(value: Any, kind: Any) -> Any:
    """A JSON value as the type `kind`, with lists as tuples. Raises `TypeError` or `ValueError` if it is not one."""
    if type(value) is kind or kind is Any:
        return value
    if kind is float and type(value) is int:
        return float(value)
    if isinstance(kind, UnionType):  # X | None
        return fitted(value, get_args(kind)[0])
    if isinstance(value, dict) and get_origin(kind) is dict:
        _, value_kind = get_args(kind)
        return {name: fitted(member, value_kind) for name, member in value.items()}
    if isinstance(value, list | tuple):
        return _fitted_tuple(value, kind)
    raise TypeError(f"not a {kind}")


def _fitted_tuple(items: list[Any] | tuple[Any, ...], kind: Any) -> Any:
    if hasattr(kind, "_fields"):  # a named tuple, whose last members may be left to their defaults
        return kind(*map(fitted, items, _declared(kind).values()))
    if get_origin(kind) is not tuple:
        raise TypeError(f"not a {kind}")
    kinds = get_args(kind)
    if kinds[-1] is Ellipsis:
        return tuple([fitted(item, kinds[0]) for item in items])
    return tuple(fitted(item, item_kind) for item, item_kind in zip(items, kinds, strict=True))


@functools.cache
def _declared(record: type) -> dict[str, Any]:
    """Each member's type, by its name."""
    if dataclasses.is_dataclass(record):
        return {field.name: field.type for field in dataclasses.fields(record)}
    return record.__annotations__
