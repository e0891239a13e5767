"""The escalation governor: trips a session that is measurably stuck, and says what was tried."""

from typing import TYPE_CHECKING

from cells.governor.events import Event, Prompt, ProviderError, Round, ToolResult
from cells.governor.packet import packet as packet_of
from cells.governor.packet import ruled_out
from cells.governor.settings import CycleSettings, GovernorSettings, Limits
from cells.governor.state import State
from cells.governor.step import CLEARED, RECOVERED, TRIPPED, Verdict, step
from cells.governor.verbs import Governor, is_stuck
from cells.home.lazy import lazy_exports

__all__ = [
    "CLEARED",
    "RECOVERED",
    "TRIPPED",
    "CycleSettings",
    "Event",
    "Governor",
    "GovernorSettings",
    "Limits",
    "Prompt",
    "ProviderError",
    "Round",
    "State",
    "ToolResult",
    "Verdict",
    "is_stuck",
    "packet_of",
    "ruled_out",
    "step",
]

# A hook needs none of these, so they load on first use.
if TYPE_CHECKING:
    from cells.governor.manual import MANUAL as MANUAL
    from cells.governor.report import Report as Report
    from cells.governor.report_lines import SKIPPED as SKIPPED
    from cells.governor.report_lines import ReportLine as ReportLine
    from cells.governor.report_lines import read_lines as read_lines
    from cells.governor.trips import Replayed as Replayed
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "manual": "MANUAL",
            "report": "Report",
            "report_lines": "SKIPPED ReportLine read_lines",
            "trips": "Replayed",
        },
    )
