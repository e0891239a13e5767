"""Which program runs Claude Code's hooks, and whether a person is at it."""

from typing import Any

from cells.agent.clients.event import Event
from cells.agent.context import Context
from cells.home.processes import above_shells

HEADLESS_FLAGS = {"-p", "--print", "--output-format", "--input-format", "--sdk-url"}


def is_another_program(members: dict[str, Any], context: Context) -> bool:
    """Copilot CLI, Cursor and Grok run these hooks too. They hang on a waiter, and drop what we deliver."""
    if "cursor_version" in members or "hookEventName" in members or "hookName" in members:
        return True
    if "COPILOT_CLI" in context.environment or "GROK_HOOK_EVENT" in context.environment:
        # A Claude Code that one of them started has inherited the variable.
        return _named_pid(context) != above_shells(context.parent)
    return False


def whereabouts(event: Event) -> dict[str, Any]:
    """Its variable for the way that it was started may be inherited, so its arguments are looked at too."""
    where = event.whereabouts(_named_pid(event.context), headless_flags=HEADLESS_FLAGS)
    if event.context.environment.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk"):
        where["headless"] = True
    if where["notes_folder"]:
        from cells.agent.clients.claude.notes import notes_folder

        where["notes_folder"] = notes_folder(where["notes_folder"], event.text("cwd"))
    return where


def _named_pid(context: Context) -> int:
    named = context.environment.get("CLAUDE_PID", "")
    return int(named) if named.isdecimal() else 0
