"""Fits the operator's keys in among the defaults. A key that they have bound wins over a newer default."""

from collections.abc import Iterator, Mapping

from textual.binding import Binding
from textual.keys import format_key

from console.tui.keymap.scopes import scopes
from console.tui.keys import NO_KEY, split_keys

# These actions' keys are habits, so a setting that gives one to something else is refused. Any other default
# gives way to the operator's key, so that adding an action never breaks somebody's settings.
FIRM_VERBS = {
    "questions": "option choose write take_back note cancel forward visit",
    "memory": "edit edit_outside create delete undo history manifest try_prompt",
    "governor": "packet follow note goal reset seal visit page_up page_down start end",
    "fleet": "preview create edit forget",
    "delx": "send resume seal triage register discard",
    "pane": "filter back copy detail_down detail_up",
    "deck": "questions memory governor fleet delx next_pane previous_pane zoom unzoom settings faults palette "
    "help quit",
    "list": "down up page_down page_up first last",
    "editor": "save leave as_note next_field previous_field",
    "reader": "down up page_down page_up top bottom copy close",
    "choose": "pick number",
    "confirm": "yes no",
    "settings": "edit default",
    "history": "restore",
    "try": "other_ranker",
    "dialog": "close",
    "filter": "clear",
}


def fitted(keymap: Mapping[str, str]) -> dict[str, str]:
    """The operator's keys, and the keys that are left to each default that gave way to them."""
    result = dict(keymap)
    for scope in scopes():
        taken = {format_key(key) for binding in scope for key in split_keys(keymap.get(binding.id or "", ""))}
        for binding in scope:
            if not binding.id or binding.id in keymap or _is_firm(binding.id):
                continue
            keys = split_keys(result.get(binding.id, binding.key))
            left = [key for key in keys if format_key(key) not in taken]
            if left != keys:
                result[binding.id] = ",".join(left) or NO_KEY
    return result


def clashes(keymap: Mapping[str, str]) -> Iterator[str]:
    """Each of the operator's keys that would still mean two things in one place."""
    in_force = fitted(keymap)
    for scope in scopes():
        taken: dict[str, Binding] = {}
        for binding in scope:
            for key in split_keys(in_force.get(binding.id or "", binding.key)):
                other = taken.setdefault(format_key(key), binding)
                if other is not binding and {other.id, binding.id} & keymap.keys():
                    yield f"{key} would be both {binding.id or binding.action} and {other.id or other.action}"


def _is_firm(action_id: str) -> bool:
    owner, _, verb = action_id.partition(".")
    return verb.rstrip("_123456789") in FIRM_VERBS.get(owner, "").split()
