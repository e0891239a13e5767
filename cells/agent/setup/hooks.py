"""Our hooks in a settings file: `{"hooks": {EVENT: [GROUP, ...]}}`, where a group lists commands."""

from typing import Any

from cells.agent.setup.commands import is_our_hook
from cells.agent.setup.draft import Draft

HOOKS = "hooks"

Group = dict[str, Any]


def hook_group(command: str, timeout: int, matcher: str = "", **more: Any) -> Group:
    hooks = [{"type": "command", "command": command, "timeout": timeout, **more}]
    if matcher:
        return {"matcher": matcher, "hooks": hooks}
    return {"hooks": hooks}


def events_with_our_hooks(draft: Draft) -> list[str]:
    return [event for event in draft.names([HOOKS]) if _our_groups(draft, event)]


def set_our_hooks(draft: Draft, event: str, groups: list[Group]) -> None:
    """Make these our only hooks at the event. The user's stay, also those that share a group with ours."""
    if _our_groups(draft, event) == groups:
        return
    # From the last to the first, so that a removal moves nothing that is still to come.
    for index, group in reversed(list(enumerate(draft.items([HOOKS, event])))):
        ours = _our_positions(group)
        if ours and len(ours) == len(group["hooks"]):
            draft.remove([HOOKS, event, index])
            continue
        for position in reversed(ours):
            draft.remove([HOOKS, event, index, "hooks", position])
    for group in groups:
        draft.append([HOOKS, event], group)


def _our_groups(draft: Draft, event: str) -> list[Group]:
    return [group for group in draft.items([HOOKS, event]) if _our_positions(group)]


def _our_positions(group: Any) -> list[int]:
    if not isinstance(group, dict) or not isinstance(group.get("hooks"), list):
        return []
    return [
        position
        for position, hook in enumerate(group["hooks"])
        if isinstance(hook, dict) and is_our_hook(str(hook.get("command")))
    ]
