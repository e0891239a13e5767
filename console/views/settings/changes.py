"""Changing a setting, and telling a running Nodecode."""

from collections.abc import Callable
from typing import Any

from cells.governor import GovernorSettings
from cells.home import BadConfig, BadInput, Home, Refusal, edit_config, load_settings, read_config
from cells.nodecode import CELL_NAMES, Gateway
from console.views.settings.catalog import HIDDEN, MEMBERS, Member, as_typed, find_member
from console.views.settings.console import ConsoleSettings

# What is wrong with a theme or a key map, which only the console itself can tell.
ConsoleCheck = Callable[[ConsoleSettings], list[str]]

KEYS = "celldeck.keys"


def change_setting(home: Home, path: str, text: str, problems: ConsoleCheck) -> Member:
    """Set a member, or one key as `celldeck.keys.ID`. Every other byte of the config stays."""
    if path.startswith(f"{KEYS}."):
        _change_key(home, path.removeprefix(f"{KEYS}."), text.strip(), problems)
        return MEMBERS[KEYS]
    member = find_member(path)
    value = _checked(member, text, problems)
    if member.secret and value == HIDDEN:
        raise BadConfig(f"{HIDDEN} only stands for the secret: type the new one, or nothing to remove it")
    values: dict[tuple[str, ...], Any] = {(member.group.section, member.name): value}
    if value is not None and _would_opt_in(home, member):
        values["celldeck", "capsules"] = "local"
    edit_config(home, values, private=member.secret and value is not None)
    return member


def restart_loses_counters(member: Member) -> bool:
    return member.group is GovernorSettings


def nodecode_needs_restart(home: Home, member: Member) -> bool:
    """Our cells read their settings at each use; Nodecode's only when they start."""
    return member.group.section in CELL_NAMES and home.nodecode_is_running()


async def restart_in_nodecode(home: Home, member: Member) -> str:
    cell = CELL_NAMES[member.group.section]
    try:
        await Gateway(home).restart(member.group.section)
    except Refusal as refusal:
        return f"Nodecode keeps the old value until you restart {cell}: {refusal}"
    return f"Nodecode restarted {cell}."


def _change_key(home: Home, action: str, keys: str, problems: ConsoleCheck) -> None:
    if keys:
        keymap = load_settings(home, ConsoleSettings).keys | {action: keys}
        _checked(MEMBERS[KEYS], as_typed(keymap), problems)
    edit_config(home, {("celldeck", "keys", action): keys or None})


def _checked(member: Member, text: str, problems: ConsoleCheck) -> Any:
    value = member.read(text)
    if value is not None and member.group is ConsoleSettings:
        found = problems(ConsoleSettings(**{member.name: value}))
        if found:
            raise BadInput(found[0])
    return value


def _would_opt_in(home: Home, member: Member) -> bool:
    """Making the `delx` section is what opts in to the hosted service, and these members do not mean that."""
    is_harmless = member.path in ("delx.enabled", "delx.language", "delx.timeout_seconds")
    return is_harmless and not isinstance(read_config(home).get("delx"), dict)
