"""What a check gives."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from cells.home import Home


class Finding(NamedTuple):
    level: Literal["ok", "warn", "fail"]
    text: str
    mend: str = ""


Findings = Iterator[Finding]
Check = Callable[[Home], Findings]
