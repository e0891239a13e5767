"""Faults that nobody was there to see, such as a hook's. `doctor` and the console show them."""

from contextlib import suppress
from dataclasses import asdict, dataclass

from cells.home.documents import Document, Members
from cells.home.errors import Refusal, explained
from cells.home.location import Home
from cells.home.masking import excerpt
from cells.home.records import revive

KEPT = 50
RECENT = 86400


@dataclass(frozen=True)
class Fault:
    at: int = 0
    source: str = ""
    message: str = ""


def fault_log(home: Home) -> Document:
    return Document(home, home.own("faults.json"), "faults")


def log_fault(home: Home, source: str, message: str) -> None:
    """Keep the latest time of each distinct fault. Never raises: there is nowhere left to report to."""
    fault = Fault(int(home.clock()), source, excerpt(message, 400))

    def add(members: Members) -> None:
        others = [old for old in _faults(members) if (old.source, old.message) != (source, fault.message)]
        members["faults"] = [asdict(kept) for kept in [*others, fault][-KEPT:]]

    with suppress(Refusal):
        fault_log(home).edit(add)


def log_error(home: Home, source: str, error: BaseException) -> None:
    log_fault(home, source, explained(error))


def recent_faults(home: Home) -> list[Fault]:
    """The last day's faults, oldest first."""
    return [fault for fault in _faults(fault_log(home).load()) if home.clock() - fault.at < RECENT]


def _faults(members: Members) -> list[Fault]:
    rows = members.get("faults")
    if not isinstance(rows, list):
        return []
    return [revive(Fault, row, "faults.json") for row in rows if isinstance(row, dict)]
