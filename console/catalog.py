"""Every setting, drawn from the dataclasses that validate them: for `config`, `doctor` and the settings screen."""

import dataclasses
import difflib
import json
from contextlib import suppress
from typing import Any, NamedTuple

from cells.delx import CapsuleSettings, DelxSettings
from cells.fleet import FleetDeadline, FleetSettings
from cells.governor import CycleSettings, GovernorSettings
from cells.home import BadConfig, BadInput, Home, NotFound, Refusal
from cells.home.jsontext import parse_json
from cells.home.notices import NoticeSettings
from cells.home.settings import Settings, load_settings, read_config, validate
from cells.nachos import NachosSettings, RankerSettings
from cells.nodecode import CELL_NAMES, Gateway
from cells.questions import QuestionSettings
from console.settings import ConsoleSettings

GROUPS: tuple[type[Settings], ...] = (
    QuestionSettings,
    NachosSettings,
    GovernorSettings,
    FleetSettings,
    DelxSettings,
    ConsoleSettings,
    NoticeSettings,
    RankerSettings,
    CycleSettings,
    FleetDeadline,
    CapsuleSettings,
)
HIDDEN = "[set]"


class Member(NamedTuple):
    group: type[Settings]
    name: str
    help: str
    secret: bool

    @property
    def path(self) -> str:
        return f"{self.group.section}.{self.name}"

    @property
    def default(self) -> Any:
        return getattr(self.group(), self.name)

    def given(self, config: dict[str, Any]) -> Any:
        """What the config says, right or wrong; None for the default."""
        section = config.get(self.group.section)
        value = section.get(self.name) if isinstance(section, dict) else None
        return None if value == "" else value

    def shown(self, config: dict[str, Any]) -> Any:
        value = self.given(config)
        return self.default if value is None else HIDDEN if self.secret else value

    def read(self, text: str) -> Any:
        """The value that the operator typed, validated. None for the default."""
        value: Any = text.strip()
        if not isinstance(self.default, str) or value == "null" or value.startswith('"'):
            with suppress(Refusal):  # validation words it better
                value = parse_json(value, self.path)
        if value in (None, ""):
            return None
        try:
            validate(self.group, {self.name: value})
        except BadConfig as wrong:  # the file is not at fault
            raise BadInput(str(wrong).removeprefix("config.jsonc: ")) from None
        if self.group is ConsoleSettings:
            from console.settings_check import console_problems

            if problems := console_problems(ConsoleSettings(**{self.name: value})):
                raise BadInput(problems[0])
        return value


MEMBERS = {
    member.path: member
    for group in GROUPS
    for field in dataclasses.fields(group)
    for member in [
        Member(group, field.name, field.metadata["description"], bool(field.metadata.get("secret")))
    ]
}


def find_member(path: str) -> Member:
    if path not in MEMBERS:
        raise NotFound(f"there is no setting {path}: {did_you_mean(path) or 'celldeck config lists them'}")
    return MEMBERS[path]


def did_you_mean(path: str) -> str:
    return "".join(f"did you mean {close}?" for close in difflib.get_close_matches(path, MEMBERS, 1, 0.75))


def as_typed(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def change_setting(home: Home, path: str, text: str) -> Member:
    """Set a member, or one key as `celldeck.keys.ID`. Every other byte of the config stays."""
    from cells.home.jsonc import edit_config

    if path.startswith("celldeck.keys."):
        keys, action = MEMBERS["celldeck.keys"], path.removeprefix("celldeck.keys.")
        if text.strip():
            keys.read(as_typed(load_settings(home, ConsoleSettings).keys | {action: text.strip()}))
        edit_config(home, {("celldeck", "keys", action): text.strip() or None})
        return keys
    member = find_member(path)
    value, section = member.read(text), member.group.section
    if member.secret and value == HIDDEN:
        raise BadConfig(f"{HIDDEN} only stands for the secret: type the new one, or nothing to remove it")
    values: dict[tuple[str, ...], Any] = {(section, member.name): value}
    if section == "delx" and value is not None and member.name in ("enabled", "language", "timeout_seconds"):
        # Making the section is what opts in to the hosted service, and none of these means that.
        values |= (
            {} if isinstance(read_config(home).get("delx"), dict) else {("celldeck", "capsules"): "local"}
        )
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
