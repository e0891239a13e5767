"""Calls' arguments, kept in the agent's private record for a later event that announces a dialog without them."""

import json
from collections.abc import Callable
from typing import Any

from cells.agent.activity import Activity
from cells.agent.clients.shared.transcripts import parsed
from cells.home.documents import Members

CALLS = "calls"
CALLS_KEPT = 16


def keep_call(activity: Activity, tool: str, arguments: Any) -> None:
    def add(calls: list[Any]) -> None:
        calls.append([tool, arguments])
        del calls[:-CALLS_KEPT]

    _edit_calls(activity, add)


def kept_calls(activity: Activity, tool: str) -> list[Any]:
    """The arguments of each call of the tool that is kept, earliest first."""
    calls = parsed(activity.current().facts.get(CALLS, "[]"))
    return [arguments for name, arguments in calls if name == tool]


def take_call(activity: Activity, tool: str, *, latest: bool = False) -> Any:
    """The arguments of the earliest call of the tool that is kept, or of the latest. None if there is none."""

    def take(calls: list[Any]) -> Any:
        positions = [position for position, (name, _) in enumerate(calls) if name == tool]
        if not positions:
            return None
        return calls.pop(positions[-1 if latest else 0])[1]

    if CALLS not in activity.current().facts:
        return None
    return _edit_calls(activity, take)


def forget_calls(activity: Activity) -> None:
    activity.note_facts(**{CALLS: ""})


def _edit_calls(activity: Activity, change: Callable[[list[Any]], Any]) -> Any:
    def apply(members: Members) -> Any:
        facts = members.setdefault("facts", {})
        calls = parsed(facts.pop(CALLS, "[]"))
        result = change(calls)
        if calls:
            facts[CALLS] = json.dumps(calls)
        return result

    return activity.records.edit(activity.id, apply)
