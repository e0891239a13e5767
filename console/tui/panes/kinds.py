"""Finds the widget class of each pane."""

import importlib
import importlib.util
from functools import cache
from typing import Any

from console.tui.panes.pane import Pane


@cache
def pane_class(name: str) -> type[Pane[Any]]:
    """`PANE` of `console.tui.panes.NAME.pane` if there is one, else a plain pane for the view."""
    if importlib.util.find_spec(f"console.tui.panes.{name}"):
        custom: type[Pane[Any]] = importlib.import_module(f"console.tui.panes.{name}.pane").PANE
        return custom
    view = importlib.import_module(f"console.views.{name}.view").VIEW
    return type(f"{name.title()}Pane", (Pane,), {"VIEW": view})
