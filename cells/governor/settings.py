from dataclasses import dataclass
from typing import ClassVar

from cells.home.location import Home
from cells.home.settings import CellSettings, Settings, active_settings, load_settings, setting

MOST_ATTEMPTS = 500


@dataclass(frozen=True)
class GovernorSettings(CellSettings):
    section: ClassVar[str] = "escalation-governor"

    consecutive_errors: int = setting(3, "Rounds in a row whose calls all failed. 0 turns it off.", ge=0)
    repeat_calls: int = setting(
        3, "The same call with the same result. 0 turns off every kind of loop.", ge=0
    )
    api_errors: int = setting(3, "Provider errors since the last success. 0 turns it off.", ge=0)
    no_progress_rounds: int = setting(12, "Model rounds since the last success. 0 turns it off.", ge=0)
    max_packet_actions: int = setting(12, "How many attempts a packet lists.", ge=0)
    notify: bool = setting(True, "Tell the operator of each trip.")


@dataclass(frozen=True)
class CycleSettings(Settings):
    cycle_repeats: int = setting(3, "How often a few calls go round before it trips. 0 turns it off.", ge=0)
    cycle_length: int = setting(4, "The most calls that one such cycle may have.", ge=2, le=50)
    failure_repeats: int = setting(
        4, "How often one failing test or compiler message comes, with edits between. 0 turns it off.", ge=0
    )


class Limits:
    """The thresholds by signal, in the order in which they are tested."""

    def __init__(self, settings: GovernorSettings, cycle: CycleSettings):
        self.settings = settings
        self.cycle_length = cycle.cycle_length
        self.thresholds = {
            "errors": settings.consecutive_errors,
            "provider": settings.api_errors,
            "repeat": settings.repeat_calls,
            "cycle": cycle.cycle_repeats,
            "failure": cycle.failure_repeats,
            "rounds": settings.no_progress_rounds,
        }
        if not settings.repeat_calls:
            # So the cell's own four settings, at 0, make a governor that never trips.
            self.thresholds |= {"cycle": 0, "failure": 0}
        longest_loop = max(settings.repeat_calls, cycle.cycle_repeats * cycle.cycle_length)
        self.attempts_kept = min(max(12, settings.max_packet_actions, longest_loop), MOST_ATTEMPTS)

    @staticmethod
    def of(home: Home) -> "Limits":
        return Limits(active_settings(home, GovernorSettings), load_settings(home, CycleSettings))
