# Written by celldeck connect, which also replaces and removes this file.
"""Hermes's interactive program. Every use of its private members is in this file.

Hermes has no hook that answers a dialog or stops a turn, and none when a turn ends in an error.
"""

import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any

LOOK_EVERY = 0.05
BUSY_LOOKS = 40
DIALOG_KINDS = ("approval", "clarify", "sudo", "secret")
DIALOG_MEMBERS = ("command", "description", "question", "choices", "questions", "multi_select")


class Terminal:
    """The methods that carry out an order give the reason if it cannot be done."""

    def __init__(self, host: Any):
        self._host = host
        self._dialogs: dict[str, tuple[str, Any]] = {}  # those that are listed, by id: the kind and its state
        self._looking = threading.Lock()

    @property
    def _program(self) -> Any:
        return getattr(getattr(self._host, "_manager", None), "_cli_ref", None)

    def shows(self, session: str) -> bool:
        with suppress(AttributeError):
            return bool(self._program._app and self._program.session_id == session)
        return False

    def runs_another_turn(self, session: str, turn: str) -> bool:
        with suppress(AttributeError):
            return self.shows(session) and bool(self._program.agent._current_turn_id != turn)
        return False

    def context_size(self) -> int:
        with suppress(AttributeError, TypeError):
            return int(self._program.agent.context_compressor.context_length)
        return 0

    def watch(
        self, is_open: Callable[[], bool], send: Callable[..., object], end: Callable[..., object]
    ) -> None:
        """While a turn `is_open`, `send` word of its dialogs. If it is over and no hook has said so, `end` it."""
        with suppress(AttributeError):
            while is_open():
                self.look_at_dialogs(send)
                if not self._program._agent_running and is_open():
                    end(interrupted=self._program._last_turn_interrupted)
                time.sleep(LOOK_EVERY)

    def look_at_dialogs(self, send: Callable[..., object]) -> None:
        with self._looking:
            for dialog, (kind, state) in list(self._dialogs.items()):
                if self._showing(kind) is not state:
                    del self._dialogs[dialog]
                    send("dialog closed", dialog=dialog)
            for kind in DIALOG_KINDS:
                state = self._showing(kind)
                if state and not any(state is listed for _, listed in self._dialogs.values()):
                    dialog = uuid.uuid4().hex
                    self._dialogs[dialog] = (kind, state)
                    send(
                        "dialog",
                        dialog=dialog,
                        kind=kind,
                        **{name: state.get(name) for name in DIALOG_MEMBERS},
                    )

    def settle(self, dialog: str, choice: str, first: Callable[[], object]) -> str:
        """Does what Enter does in that very dialog. `first` runs before the agent goes on."""
        with self._looking:
            kind, state = self._dialogs.get(dialog, ("", None))
            if state is None or self._showing(kind) is not state:
                return "Hermes no longer shows that dialog"
            responses = state["response_queue"]
            first()
            del self._dialogs[dialog]
            setattr(self._program, f"_{kind}_state", None)
            self._program._clarify_freetext = False
            responses.put(choice)
            return ""

    def stop(self) -> str:
        self._program.agent.interrupt()
        self._program._clear_active_overlays_for_interrupt()
        return ""

    def wake(self, phrase: str) -> str:
        """A message would interrupt a turn, and Hermes is busy for a moment after we hear that one has ended."""
        for _ in range(BUSY_LOOKS):
            if not self._program._agent_running:
                self._host.inject_message(phrase)
                return ""
            time.sleep(LOOK_EVERY)
        return "it is busy"

    def _showing(self, kind: str) -> Any:
        return getattr(self._program, f"_{kind}_state", None)
