"""Finding the items in a tool's answer. No I/O.

An answer is one of three things: it has items, it is plainly empty, or it is a failed read. Whatever cannot be
shown to be one of the first two is the third, so that an error never passes for a quiet day.
"""

import re
from typing import Any

from cells.fleet import wording
from cells.fleet.answers import Answer, Items, Unreadable, failed, unwrapped
from cells.home.jsontext import DEPTH_LIMIT, too_deep

_OPENS_AS_JSON = r'\s*(?:\[\s*)?\{\s*"'
_COUNT_MEMBER = r"(?i)count|total|size|^num|^hits$"
_NOT_A_LIST_OF_ITEMS = ("errors", "warnings", "details", "locations", "path")


def find_items(answer: Answer, id_field: str) -> Items:
    """Each outermost object with a scalar id; with none, each resource. Raises `Unreadable` for a failed read."""
    answer.require_readable()
    search = Search(id_field, answer.documents())
    if not search.items and answer.structured is not None:
        search.items = Search(id_field, answer.texts).items
    if search.items:
        return search.items
    if search.complaint is not None:
        raise failed(search.complaint)
    if answer.resources:
        return {_id_of(resource.get(id_field)) or resource["uri"]: resource for resource in answer.resources}
    if search.strays:
        cause = f"the answer has no object with the id field {id_field!r}, so that field may be wrong"
        raise Unreadable(cause, answer.text())
    if search.plainly_empty or not answer.text().strip():
        return {}
    if re.match(_OPENS_AS_JSON, answer.text()) and isinstance(unwrapped(answer.text()), str):
        raise Unreadable("the answer's JSON is damaged or cut short", answer.text())
    raise Unreadable("the answer is no list of items (for lines of text, use --lines)", answer.text())


class Search:
    """One walk over an answer, which never looks inside an item."""

    def __init__(self, id_field: str, documents: list[Any]):
        self.items: Items = {}
        self.strays = False  # it lists objects that have no id
        self.plainly_empty = False
        self.complaint: Any = None  # a sign of failure that counts only if there are no items
        self._id_field = id_field
        # A value, its depth, whether it is within an object, and whether it is within a list.
        self._pending = [(document, 0, False, False) for document in reversed(documents)]
        while self._pending:
            self._visit(*self._pending.pop())

    def _visit(self, value: Any, depth: int, nested: bool, listed: bool) -> None:
        if depth > DEPTH_LIMIT:
            raise too_deep("the tool's answer")
        value = unwrapped(value)
        if isinstance(value, dict):
            self._visit_object(value, depth, nested, listed)
        elif isinstance(value, list):
            self.plainly_empty |= not value
            self._pending += [(child, depth + 1, nested, True) for child in reversed(value)]
        elif isinstance(value, str) and not listed:
            if wording.reads_as_a_failure(value):
                self.complaint = value
            self.plainly_empty |= wording.says_nothing_found(value)
        elif value is None and depth == 0:
            self.plainly_empty = True

    def _visit_object(self, members: dict[str, Any], depth: int, nested: bool, listed: bool) -> None:
        identifier = _id_of(members.get(self._id_field))
        if identifier:
            if not listed and wording.is_an_error_object(members):
                raise failed(members)
            self.items.setdefault(identifier, members)
            return
        if wording.declares_failure(members) or self._lists_errors(members.get("errors")):
            raise failed(members)
        if wording.has_failing_status(members) and not (nested or listed):
            raise failed(members)
        if not listed and wording.hints_at_failure(members):
            self.complaint = members
        self.strays |= listed
        self.plainly_empty |= (not members and depth == 0) or _counts_zero(members)
        for name, child in reversed(members.items()):
            if child or name not in _NOT_A_LIST_OF_ITEMS:
                self._pending.append((child, depth + 1, True, False))

    def _lists_errors(self, errors: Any) -> bool:
        """Whether a member `errors` is about this call. A tool may also list errors as its items."""
        if not errors or not isinstance(errors, list | dict | str):
            return False
        if not isinstance(errors, list):
            return True
        first = errors[0]
        if not isinstance(first, dict) or not _id_of(first.get(self._id_field)):
            return True
        return wording.has_failing_status(first) or wording.is_an_error_object(first)


def _counts_zero(members: dict[str, Any]) -> bool:
    zeros = (name for name, value in members.items() if type(value) is int and value == 0)
    return any(re.search(_COUNT_MEMBER, name) for name in zeros)


def _id_of(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) in (str, int, float):
        return str(value)
    return ""
