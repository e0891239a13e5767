"""Every setting, drawn from the dataclasses that validate them: for `config`, `doctor` and the settings screen."""

import dataclasses
import difflib
import importlib
import json
from contextlib import suppress
from typing import Any, NamedTuple

from cells.home import BadConfig, BadInput, NotFound, NoticeSettings, Refusal, Settings, parse_json, validate
from console.views.cells import CELLS
from console.views.settings.console import ConsoleSettings
from console.views.settings.phone import PhoneSettings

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
        if not isinstance(section, dict) or section.get(self.name) == "":
            return None
        return section.get(self.name)

    def shown(self, config: dict[str, Any]) -> Any:
        value = self.given(config)
        if value is None:
            return self.default
        if self.secret:
            return HIDDEN
        return value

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
        return value


def _groups() -> list[type[Settings]]:
    """The cells' own sections first, then the groups that share the `celldeck` section."""
    groups: list[type[Settings]] = [ConsoleSettings, NoticeSettings, PhoneSettings]
    for cell in CELLS:
        package = importlib.import_module(cell.package)
        groups += [getattr(package, name) for name in cell.settings]
    return sorted(groups, key=lambda group: group.section == Settings.section)


def _members(group: type[Settings]) -> list[Member]:
    return [
        Member(group, field.name, field.metadata["description"], bool(field.metadata.get("secret")))
        for field in dataclasses.fields(group)
    ]


GROUPS = _groups()
SECTIONS = list(dict.fromkeys(group.section for group in GROUPS))
MEMBERS = {member.path: member for group in GROUPS for member in _members(group)}


def members_of(section: str) -> list[Member]:
    return [member for member in MEMBERS.values() if member.group.section == section]


def find_member(path: str) -> Member:
    if path not in MEMBERS:
        raise NotFound(f"there is no setting {path}: {did_you_mean(path) or 'celldeck config lists them'}")
    return MEMBERS[path]


def did_you_mean(path: str) -> str:
    return "".join(f"did you mean {close}?" for close in difflib.get_close_matches(path, MEMBERS, 1, 0.75))


def as_typed(value: Any) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)
