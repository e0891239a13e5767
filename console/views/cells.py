"""The list of cells. `config`, `doctor`, the settings screen and the command line all go by it."""

from typing import NamedTuple


class Cell(NamedTuple):
    """Everything is named and not imported, so that no command pays for a cell that it does not use."""

    package: str
    settings: tuple[str, ...]  # the dataclasses that the package exports
    command: str  # the click group `console.cli.COMMAND.COMMAND`
    check: str  # the module of `console.views.doctor`


CELLS = (
    Cell("cells.questions", ("QuestionSettings",), command="dq", check="questions"),
    Cell("cells.nachos", ("NachosSettings", "RankerSettings"), command="nachos", check="memory"),
    Cell("cells.governor", ("GovernorSettings", "CycleSettings"), command="governor", check="governor"),
    Cell("cells.fleet", ("FleetSettings", "FleetDeadline"), command="fleet", check="fleet"),
    Cell("cells.delx", ("DelxSettings", "CapsuleSettings"), command="delx", check="delx"),
)
