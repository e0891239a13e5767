"""Runs the checks. A check changes nothing, and sends nothing past a running Nodecode."""

import importlib
from collections.abc import Iterator, Mapping

from cells.home import Disabled, Home, Refusal
from console.views.cells import CELLS
from console.views.doctor.findings import Check, Finding

CHECKS = (
    "home",
    "modes",
    "config",
    *(cell.check for cell in CELLS),
    "clients",
    "faults",
    "notices",
    "phone",
    "nodecode",
)


def examine(home: Home, more_checks: Mapping[str, Check]) -> Iterator[tuple[str, Finding]]:
    """Each finding with its check's name. `more_checks` are those that only a face can make."""
    checks = {name: importlib.import_module(f"console.views.doctor.{name}").check for name in CHECKS}
    said = set()  # one broken file stops several checks
    for name, check in {**checks, **more_checks}.items():
        try:
            for finding in check(home):
                said.add(finding.text)
                yield name, finding
        except Disabled:
            yield name, Finding("ok", "turned off")
        except Refusal as refusal:
            yield name, _stopped(refusal, said)
            said.add(str(refusal))


def _stopped(refusal: Refusal, said: set[str]) -> Finding:
    if str(refusal) in said:
        return Finding("warn", "stopped by the failure above")
    return Finding("fail", str(refusal), "Mend what it names; until then celldeck leaves it alone.")
