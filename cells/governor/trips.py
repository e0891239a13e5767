"""Running the governor over a recorded run, to choose thresholds. Writes nothing."""

from typing import Any, NamedTuple

from cells.governor.attempts import reading_of
from cells.governor.calls import Call
from cells.governor.events import Event, ToolResult
from cells.governor.settings import Limits
from cells.governor.state import State
from cells.governor.step import TRIPPED, advance


class Trip(NamedTuple):
    at: int  # the number of the call, from 1
    signal: str
    reason: str
    hint: str


class Replayed:
    """One run. Feed it its events in order; it keeps only the state and the trips."""

    def __init__(self, id: Any, limits: Limits):
        self.id = id
        self.calls = 0
        self.trips: list[Trip] = []
        self._limits = limits
        self._state = State()

    def feed(self, event: Event) -> None:
        reading = None
        if isinstance(event, ToolResult):
            self.calls += 1
            reading = reading_of(event, masked=False)
        state = self._state
        if advance(state, event, self._limits, reading).change == TRIPPED:
            hint = ""
            if isinstance(event, ToolResult):
                hint = Call(event.tool, event.arguments, event.files).hint()
            self.trips.append(Trip(self.calls, state.signal, state.reason, hint))
