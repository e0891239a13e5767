"""What a client's package declares about it."""

import importlib
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from cells.agent.clients.reach import Reach
    from cells.home import Home

# Clients cut an output at about 9,000 bytes, and JSON adds its escapes to our text.
CONTEXT_BYTES = 8000

# What a client may be able to do.
ANSWERS = "answer"  # its dialogs can be answered from outside
WAKES = "wake"  # an idle session can be woken
STOPS = "stop"  # a turn can be stopped
COUNTS_ROUNDS = "rounds"
COUNTS_PROVIDER_ERRORS = "provider"

RESTART = "Restart it."


class Client(NamedTuple):
    """Its package has the modules `events`, `results`, `install`, `reach` and, where it can, `servers` and `replay`."""

    name: str  # as in `celldeck connect NAME`
    title: str
    afterwards: str  # what the user must do after `connect`
    resume: str = ""  # the command that opens a session again, less the session's id
    can: frozenset[str] = frozenset()
    notes: tuple[str, ...] = ()  # names of the notes files that it loads itself
    to_restart: str = RESTART  # what makes it start our server afresh
    notes_folder: str = ""  # the folder, beside a transcript, in which it keeps notes of its own

    @property
    def unfed(self) -> tuple[str, ...]:
        """The governor's signals that its events cannot feed."""
        return tuple(signal for signal in (COUNTS_ROUNDS, COUNTS_PROVIDER_ERRORS) if signal not in self.can)

    def part(self, module: str) -> Any:
        """A module of the client's package. Each is imported on first use, so a hook loads only its own."""
        return importlib.import_module(f"cells.agent.clients.{self.name}.{module}")

    def reach(self, home: "Home") -> "Reach":
        reach: Reach = self.part("reach").ClientReach(home)
        return reach
