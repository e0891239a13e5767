"""The escalation governor: trips a session that is measurably stuck, and says what was tried."""

from cells.governor.events import Event, Prompt, ProviderError, Round, ToolResult
from cells.governor.manual import MANUAL
from cells.governor.packet import ruled_out
from cells.governor.settings import CycleSettings, GovernorSettings, Limits
from cells.governor.state import State
from cells.governor.step import Verdict, step
from cells.governor.verbs import Governor

__all__ = [
    "MANUAL",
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
    "ruled_out",
    "step",
]
