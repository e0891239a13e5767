"""What a client's package declares about it."""

import importlib
from typing import Any, NamedTuple


class Client(NamedTuple):
    name: str  # as in `celldeck connect NAME`
    title: str
    afterwards: str  # what the user must do after `connect`

    def part(self, module: str) -> Any:
        """A module of the client's package. Each is imported on first use, so a hook loads only its own."""
        return importlib.import_module(f"cells.agent.clients.{self.name}.{module}")
