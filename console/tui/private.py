"""Every private name of Textual and Rich that we use. A test fails if one of them changes."""

import traceback
from typing import Any

from rich._wrap import divide_line
from rich.text import Text
from textual.app import App

from cells.home import harmless

__all__ = ["DiscreetApp", "divide_line", "write_to_terminal"]


class DiscreetApp(App[None]):
    def _fatal_error(self) -> None:
        # Textual's own report prints every local variable, and one of them could be a token.
        self.panic(Text(harmless(traceback.format_exc())))


def write_to_terminal(app: App[Any], sequence: str) -> None:
    """Send an escape sequence between two frames. Writing it ourselves could land in the middle of one."""
    if app._driver:
        app._driver.write(sequence)
        app._driver.flush()
