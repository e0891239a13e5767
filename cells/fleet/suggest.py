"""Guessing from one answer how a watch should read its tool. No I/O."""

import re
from collections import deque
from typing import Any, NamedTuple

from cells.fleet.answers import Answer, unwrapped

# Earlier patterns make better ids.
_ID_NAMES = (
    r"(?i)_?id",
    r"(?i)uuid|guid|uid|gid|key|number|iid|sha|hash|ts|identifier",
    r".*(?:_id|Id|ID)",
    r"(?i)uri|url|link|path|slug",
    r"(?i)name|title",
)
_TITLE_NAMES = ("title", "subject", "summary", "name", "message", "text", "description", "type")
MOST_SUGGESTIONS = 4


class Suggestion(NamedTuple):
    id_field: str
    show_field: str  # empty if the objects have no other text


def suggestions(answer: Answer) -> list[Suggestion]:
    """The members that tell the listed objects apart, the likeliest id first."""
    documents = [unwrapped(document) for document in answer.documents()]
    objects = _longest_list_of_objects(documents) or answer.resources
    if not objects:
        return []
    id_fields = sorted((name for name in objects[0] if _tells_apart(name, objects)), key=_rank)
    return [Suggestion(name, _title_beside(name, objects[0])) for name in id_fields[:MOST_SUGGESTIONS]]


def _title_beside(id_field: str, members: dict[str, Any]) -> str:
    for name in _TITLE_NAMES:
        if name in members and name != id_field:
            return name
    texts = [name for name, value in members.items() if isinstance(value, str) and name != id_field]
    return next(iter(texts), "")


def _longest_list_of_objects(documents: list[Any]) -> list[dict[str, Any]]:
    """Nothing within a list is searched. Several text blocks, each an object, count as a list."""
    if len(documents) > 1 and all(isinstance(document, dict) for document in documents):
        return documents
    longest: list[dict[str, Any]] = []
    pending = deque(documents)
    while pending:
        value = unwrapped(pending.popleft())
        if isinstance(value, dict):
            pending.extend(value.values())
        elif isinstance(value, list):
            objects = [_without_edge(element) for element in value if isinstance(element, dict)]
            longest = max(longest, objects, key=len)
    return longest


def _without_edge(element: dict[str, Any]) -> dict[str, Any]:
    """GraphQL lists its objects as {"cursor": ..., "node": {...}}."""
    node = element.get("node")
    if isinstance(node, dict):
        return node
    return element


def _tells_apart(name: str, objects: list[dict[str, Any]]) -> bool:
    values = [element.get(name) for element in objects]
    if not all(type(value) in (str, int) and value != "" for value in values):
        return False
    return len(set(values)) == len(values)


def _rank(name: str) -> int:
    for rank, pattern in enumerate(_ID_NAMES):
        if re.fullmatch(pattern, name):
            return rank
    return len(_ID_NAMES)
