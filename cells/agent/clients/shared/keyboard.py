"""Typing into a client that takes its answers as keys.

Enter approves whatever dialog is up, and a stray digit lands in the prompt. So the screen is read before
every key, and the key is sent only if the screen shows just what that key is for.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Generic, TypeVar

from cells.agent.clients.shared.looking import looks_within
from cells.agent.clients.shared.screens import Shown, key_of
from cells.agent.terminals import Terminal
from cells.home import Conflict
from cells.requests import Decision, Request

SHOWS_WITHIN = 3.0
# A client takes an Enter that follows a paste at once for a part of it.
AFTER_A_PASTE = 0.15

D = TypeVar("D", bound=Shown)


class Keyboard(ABC, Generic[D]):
    """A client's `keys` module has a subclass named `ClientKeyboard`."""

    def __init__(self, terminal: Terminal):
        self.terminal = terminal

    @abstractmethod
    def dialog(self) -> D:
        """What the screen shows now."""

    @abstractmethod
    def prompt(self) -> str | None:
        """What is typed at its prompt: "" for nothing, and None when no ordinary prompt is on the screen."""

    @abstractmethod
    def decide(self, request: Request, others: list[Request], decision: Decision) -> None:
        """Answer a permission or a plan. `others` are the agent's other open requests."""

    @abstractmethod
    def answer(self, request: Request, decision: Decision) -> None:
        """Answer its questions."""

    def decline(self, request: Request) -> None:
        self.press_if("Escape", lambda dialog: dialog.is_for(request), request)

    def submit(self, phrase: str, *, seconds: float = 0.0) -> None:
        """Give a fixed phrase as a prompt, once the prompt is there and empty, within `seconds`."""
        if not _until(lambda: self.prompt() == "", seconds):
            if self.prompt() is None:
                raise Conflict("its terminal does not show its prompt")
            raise Conflict("its prompt is half typed")
        self.terminal.paste(phrase)
        time.sleep(AFTER_A_PASTE)
        if not _until(lambda: (self.prompt() or "").strip() == phrase, SHOWS_WITHIN):
            raise Conflict("something else came to its terminal while we typed")
        self.terminal.press("Enter")

    def own_dialog(self, request: Request, others: list[Request]) -> D:
        """The request's dialog, unless it could as well be that of another."""
        dialog = self.awaited(lambda dialog: dialog.is_for(request), request)
        if any(dialog.is_for(other) and other.body != request.body for other in others):
            raise Conflict(
                f"its dialog could be that of {request.id} or of another: answer it in its terminal"
            )
        return dialog

    def choose(self, dialog: D, options: dict[str, str], opening: str) -> None:
        """Press the key of the option that begins with these words, in a dialog that has just been read."""
        key = key_of(options, opening)
        if not key:
            raise Conflict(f'its dialog has no option "{opening}": choose another')
        self.terminal.press(key)
        self.await_change(dialog)

    def press_if(self, key: str, is_right: Callable[[D], bool], request: Request) -> None:
        dialog = self.awaited(is_right, request)
        self.terminal.press(key)
        self.await_change(dialog)

    def write_if(self, text: str, takes_text: Callable[[D], bool], request: Request) -> None:
        """Fill in a dialog's line for one's own words, and submit it."""
        self.paste_if(text, takes_text, request)
        self.press_if("Enter", takes_text, request)

    def paste_if(self, text: str, is_right: Callable[[D], bool], request: Request) -> None:
        dialog = self.awaited(is_right, request)
        self.terminal.paste(f"{text} ")  # the space keeps a lone digit from choosing an option
        self.await_change(dialog)
        time.sleep(AFTER_A_PASTE)

    def awaited(self, is_right: Callable[[D], bool], request: Request) -> D:
        for _ in looks_within(SHOWS_WITHIN):
            dialog = self.dialog()
            if is_right(dialog):
                return dialog
        raise Conflict(f"its terminal does not show the dialog of {request.id}: look there")

    def await_change(self, dialog: D) -> None:
        """So that the next key is never judged by the screen from before this one."""
        _until(lambda: self.dialog().text != dialog.text, SHOWS_WITHIN)


def begun_there(request: Request) -> Conflict:
    return Conflict(f"somebody has begun to answer {request.id} in its terminal: finish it there")


def _until(is_right: Callable[[], bool], seconds: float) -> bool:
    return any(is_right() for _ in looks_within(seconds))
