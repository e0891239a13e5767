"""Whether config.jsonc is valid, and has only members that we know."""

from typing import Any

from cells.home import Home, Refusal, load_settings, read_config
from console.views.doctor.findings import Finding, Findings
from console.views.settings.catalog import GROUPS, MEMBERS, SECTIONS, did_you_mean


def check(home: Home) -> Findings:
    config = read_config(home)
    findings = [*_wrong_members(home), *_unknown_members(config)]
    if findings:
        yield from dict.fromkeys(findings)
    elif config:
        yield Finding("ok", "valid")
    else:
        yield Finding("ok", "none: all defaults")


def _wrong_members(home: Home) -> Findings:
    for group in GROUPS:
        try:
            load_settings(home, group)
        except Refusal as refusal:
            yield Finding("fail", str(refusal), "celldeck config set PATH VALUE, or edit the file.")


def _unknown_members(config: dict[str, Any]) -> Findings:
    for section in SECTIONS:
        if not isinstance(config.get(section), dict):
            continue
        for name in config[section]:
            path = f"{section}.{name}"
            if path not in MEMBERS:
                yield Finding("warn", f"{path} is no setting of ours", did_you_mean(path) or "Remove it.")
