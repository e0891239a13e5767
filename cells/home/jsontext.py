"""JSON in and out, within our limits and within what Nodecode can parse."""

import json
import re
from typing import Any, NoReturn

from cells.home.disk import decode
from cells.home.errors import BadInput, DamagedFile, Refusal

DEPTH_LIMIT = 200
BOM = "\ufeff"


def parse_json(source: bytes | str, name: object) -> Any:
    """Strict JSON, with or without a BOM. `name` says what it is in a refusal."""
    if not isinstance(source, str):
        source = decode(source, name)
    text = source.removeprefix(BOM)
    try:
        value = _decoder.decode(text)
    except RecursionError:
        raise too_deep(name) from None
    except ValueError as error:
        if not text.strip():
            raise DamagedFile(f"{name} is not valid JSON: it is empty") from None
        raise DamagedFile(f"{name} is not valid JSON: {error}") from None
    if text.count("[") + text.count("{") > DEPTH_LIMIT:
        check_depth(value, name)
    return value


def json_object(source: bytes | str) -> dict[str, Any]:
    """The text as a JSON object, or an empty one if it is anything else."""
    try:
        value = parse_json(source, "the text")
    except Refusal:
        return {}
    if not isinstance(value, dict):
        return {}
    return value


def check_depth(value: Any, name: object) -> None:
    """Refuse a value that is nested too deep. It goes a level at a time, so that it cannot overflow itself."""
    if not isinstance(value, dict | list):
        return
    level = [value]
    for _ in range(DEPTH_LIMIT):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) in _CONTAINERS
        ]
        if not level:
            return
    raise too_deep(name)


def too_deep(name: object) -> DamagedFile:
    return DamagedFile(f"{name} is nested deeper than the limit of {DEPTH_LIMIT} levels")


def dump_json(value: Any) -> bytes:
    """Compact UTF-8. Never holds NaN or a lone surrogate: Nodecode takes such a file for empty."""
    try:
        text = _encoder.encode(value)
    except ValueError as error:
        raise BadInput(f"cannot be stored as JSON: {error}") from None
    try:
        return text.encode()
    except UnicodeEncodeError:
        return re.sub("[\ud800-\udfff]", "\ufffd", text).encode()


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


def _finite(text: str) -> float:
    number = float(text)
    if abs(number) == float("inf"):
        raise ValueError(f"{text[:20]} is too large a number")
    return number


_CONTAINERS = frozenset((dict, list))
_encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False)
_decoder = json.JSONDecoder(parse_constant=_refuse_constant, parse_float=_finite)
