"""Keeps a view's snapshot fresh."""

import asyncio
import threading
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from textual.dom import DOMNode

from cells.home import Refusal
from console.tui.work import in_worker
from console.views.view import View

# Six first loads at once take a third longer than one after another: they fight over the interpreter.
_first_loads = threading.Lock()
TURN_SECONDS = 0.2  # a pane waits no longer than this for the others


class Loader:
    """One load runs at a time. Changes that come meanwhile are gathered, and cause one more load."""

    def __init__(self, node: DOMNode, view: View[Any, Any], ended: Callable[[], None]):
        self.loaded_once = asyncio.Event()
        self._node = node
        self._view = view
        self._ended = ended
        self._due: set[Path | None] = set()
        self._is_loading = False

    def reload(self, changed: Collection[Path] | None = None) -> None:
        """`changed` are the only sources that need another look, when that is known."""
        if changed is None:
            self._due.add(None)
        else:
            self._due.update(changed)
        if self._due and not self._is_loading:
            self._is_loading = True
            self._view.changed = self._due
            self._due = set()
            in_worker(self._node, self._load, self._loaded, self._refused)

    def _load(self) -> object:
        has_turn = not self.loaded_once.is_set() and _first_loads.acquire(timeout=TURN_SECONDS)
        try:
            return self._view.load()
        finally:
            if has_turn:
                _first_loads.release()

    def _loaded(self, snapshot: object) -> None:
        self._view.take(snapshot)
        self._end()

    def _refused(self, refusal: Refusal) -> None:
        self._view.problem = refusal
        self._end()

    def _end(self) -> None:
        self._is_loading = False
        self._ended()
        self.loaded_once.set()
        self.reload(())
