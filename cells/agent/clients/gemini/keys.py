"""Typing into Gemini CLI, which takes no answer but keys.

Enter approves whatever dialog is up, and a stray digit lands in the prompt. So the screen is read before
every key, and the key is sent only if the screen shows just what that key is for.
"""

import time
from collections.abc import Callable

from cells.agent.clients.gemini.screen import (
    ALLOW_ONCE,
    APPROVE_PLAN,
    REVIEW,
    Dialog,
    read_dialog,
    read_prompt,
)
from cells.agent.terminals import Terminal
from cells.home import Conflict
from cells.requests import ALLOW, ALWAYS, PLAN, Decision, Question, Request

SHOWS_WITHIN = 3.0
LOOK_EVERY = 0.02
# Gemini takes an Enter that follows a paste at once for a part of it.
AFTER_A_PASTE = 0.15
MOST_MOVES = 12
NO_REASON = "Not approved: keep planning."


class Keyboard:
    def __init__(self, terminal: Terminal):
        self._terminal = terminal

    def decide(self, request: Request, others: list[Request], decision: Decision) -> None:
        """Answer a permission or a plan. `others` are the agent's other open requests."""
        dialog = self._await(lambda dialog: dialog.is_for(request), request)
        if any(dialog.is_for(other) and other.body != request.body for other in others):
            raise Conflict(
                f"its dialog could be that of {request.id} or of another: answer it in its terminal"
            )
        if request.kind == PLAN and decision.verb != ALLOW:
            self._write_in(decision.message or NO_REASON, lambda dialog: dialog.is_for(request), request)
            return
        opening = _option_for(request, decision)
        if not dialog.key_of(opening):
            raise Conflict(f'its dialog has no option "{opening}": choose another')
        _require_untouched(dialog, request)
        self._terminal.press(dialog.key_of(opening))
        self._await_change(dialog)

    def answer(self, request: Request, decision: Decision) -> None:
        for question, answer in zip(request.questions, decision.answers, strict=True):
            self._answer_one(request, question, answer)
        if len(request.questions) > 1:
            self._press_if("Enter", lambda dialog: dialog.is_for(request) and REVIEW in dialog.text, request)

    def decline(self, request: Request) -> None:
        self._press_if("Escape", lambda dialog: dialog.is_for(request), request)

    def submit(self, phrase: str, *, seconds: float = 0.0) -> None:
        """Give a fixed phrase as a prompt, once the prompt is there and empty, within `seconds`."""
        if not self._until(lambda screen: read_prompt(screen) == "", seconds):
            is_typed_in = read_prompt(self._terminal.screen()) is not None
            raise Conflict(
                "its prompt is half typed" if is_typed_in else "its terminal does not show its prompt"
            )
        self._terminal.paste(phrase)
        time.sleep(AFTER_A_PASTE)
        if not self._until(lambda screen: (read_prompt(screen) or "").strip() == phrase, SHOWS_WITHIN):
            raise Conflict("something else came to its terminal while we typed")
        self._terminal.press("Enter")

    def _answer_one(self, request: Request, question: Question, answer: tuple[str, ...]) -> None:
        def asks_it(dialog: Dialog) -> bool:
            return dialog.is_for(request) and dialog.asks(question)

        _require_untouched(self._await(asks_it, request), request)
        for value in answer:
            if value in question.options:
                self._press_if(str(question.options.index(value) + 1), asks_it, request)
        free_text = ", ".join(value for value in answer if value not in question.options)
        if free_text:
            self._write_in(free_text, asks_it, request)
        elif question.several:
            self._choose_done(asks_it, request)

    def _choose_done(self, is_right: Callable[[Dialog], bool], request: Request) -> None:
        def is_on_done(dialog: Dialog) -> bool:
            return is_right(dialog) and any(
                line.split() == ["●", "Done"] for line in dialog.text.splitlines()
            )

        for _ in range(MOST_MOVES):
            if is_on_done(self._await(is_right, request)):
                break
            self._press_if("Down", is_right, request)
        self._press_if("Enter", is_on_done, request)

    def _write_in(self, text: str, is_right: Callable[[Dialog], bool], request: Request) -> None:
        before = self._await(is_right, request)
        if _has_own_text(before):
            raise Conflict(_touched(request))
        self._terminal.paste(f"{text} ")  # the space keeps a lone digit from choosing an option
        self._await_change(before)
        time.sleep(AFTER_A_PASTE)
        self._press_if("Enter", lambda dialog: is_right(dialog) and "Enter to submit" in dialog.text, request)

    def _press_if(self, key: str, is_right: Callable[[Dialog], bool], request: Request) -> None:
        dialog = self._await(is_right, request)
        self._terminal.press(key)
        self._await_change(dialog)

    def _await(self, is_right: Callable[[Dialog], bool], request: Request) -> Dialog:
        screen = self._until(lambda screen: is_right(read_dialog(screen)), SHOWS_WITHIN)
        if screen is None:
            raise Conflict(f"its terminal does not show the dialog of {request.id}: look there")
        return read_dialog(screen)

    def _await_change(self, dialog: Dialog) -> None:
        """So that the next key is never judged by the screen from before this one."""
        self._until(lambda screen: read_dialog(screen).text != dialog.text, SHOWS_WITHIN)

    def _until(self, is_right: Callable[[str], bool], seconds: float) -> str | None:
        deadline = time.monotonic() + seconds
        while True:
            screen = self._terminal.screen()
            if is_right(screen):
                return screen
            if time.monotonic() >= deadline:
                return None
            time.sleep(LOOK_EVERY)


def _option_for(request: Request, decision: Decision) -> str:
    if request.kind == PLAN:
        return APPROVE_PLAN  # the other Yes would change its mode
    if decision.verb == ALWAYS:
        return str(request.route["always"])
    if decision.verb == ALLOW:
        return ALLOW_ONCE
    return "No, suggest changes"


def _has_own_text(dialog: Dialog) -> bool:
    """In a list of options, the line for one's own words has the keys, and a digit would be typed there."""
    return bool(dialog.options) and "Enter to submit" in dialog.text


def _require_untouched(dialog: Dialog, request: Request) -> None:
    if _has_own_text(dialog) or any(words.startswith("[x]") for words in dialog.options):
        raise Conflict(_touched(request))


def _touched(request: Request) -> str:
    return f"somebody has begun to answer {request.id} in its terminal: finish it there"
