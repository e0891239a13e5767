"""Typing into Copilot CLI. It drops the line ends of a paste, so each text goes as one line."""

from cells.agent.clients.copilot.screen import (
    ALLOW_ONCE,
    ALWAYS_ALLOW,
    APPROVE_PLAN,
    CHANGE_PLAN,
    DENY_IN_WORDS,
    Dialog,
    read_dialog,
    read_prompt,
)
from cells.agent.clients.shared.keyboard import Keyboard, begun_there
from cells.agent.clients.shared.screens import key_of
from cells.home import Conflict
from cells.home.text import one_line
from cells.requests import ALWAYS, DENY, PLAN, Decision, Question, Request

# A bare No would end its turn, and with it the other calls of its round.
NO_REASON = {PLAN: "Not approved: keep planning."}
DENIED = "Denied: do not try it another way."


class ClientKeyboard(Keyboard[Dialog]):
    def dialog(self) -> Dialog:
        return read_dialog(self.terminal.screen())

    def prompt(self) -> str | None:
        return read_prompt(self.terminal.screen())

    def decide(self, request: Request, others: list[Request], decision: Decision) -> None:
        dialog = self.own_dialog(request, others)
        if dialog.takes_words:
            raise begun_there(request)
        if decision.verb == DENY:
            self._deny(dialog, request, decision.message or NO_REASON.get(request.kind, DENIED))
        elif request.kind == PLAN:
            self.choose(dialog, dialog.options, APPROVE_PLAN)  # another Yes would start its autopilot
        elif decision.verb == ALWAYS:
            self.choose(dialog, dialog.options, ALWAYS_ALLOW + request.rule)
        else:
            self.choose(dialog, {ALLOW_ONCE: dialog.options[ALLOW_ONCE]}, ALLOW_ONCE)

    def answer(self, request: Request, decision: Decision) -> None:
        for question, answer in zip(request.questions, decision.answers, strict=True):
            Field(self, request, question).fill_in(answer)

    def decline(self, request: Request) -> None:
        self.press_if("C-d", lambda dialog: dialog.is_for(request), request)

    def _deny(self, dialog: Dialog, request: Request, words: str) -> None:
        opening = CHANGE_PLAN if request.kind == PLAN else DENY_IN_WORDS
        if not key_of(dialog.options, opening):
            self.choose(dialog, dialog.options, "No")
            return
        self.choose(dialog, dialog.options, opening)
        self.write_if(one_line(words), lambda shown: shown.is_for(request) and shown.takes_words, request)


class Field:
    """One field of a form. Digits do nothing there: the arrows move, Space ticks, and Enter accepts."""

    def __init__(self, keyboard: ClientKeyboard, request: Request, question: Question):
        self._keyboard, self._request, self._question = keyboard, request, question

    def fill_in(self, answer: tuple[str, ...]) -> None:
        options = self._question.options
        free_text = ", ".join(value for value in answer if value not in options)
        if self._question.several:
            for position, option in enumerate(options):  # some may be ticked by default
                if self._move_to(position).is_ticked != (option in answer):
                    self._press("Space")
        if free_text:
            self._write(free_text)
            return
        if not self._question.several:
            self._move_to(options.index(answer[0]))
        self._press("Enter")

    def _write(self, text: str) -> None:
        if self._question.options:
            self._move_to(len(self._question.options))

        def takes_text(dialog: Dialog) -> bool:
            return self._is_open(dialog) and dialog.typed is not None

        if self._keyboard.awaited(takes_text, self._request).typed:
            raise begun_there(self._request)
        self._keyboard.write_if(one_line(text), takes_text, self._request)

    def _move_to(self, wanted: int) -> Dialog:
        for _ in range(len(self._question.options) + 1):
            dialog = self._keyboard.awaited(self._is_open, self._request)
            position = dialog.cursor_among(self._question.options)
            if position == wanted:
                return dialog
            if position is None:
                break
            self._press("Down" if position < wanted else "Up")
        raise Conflict(f"we cannot find that option of {self._request.id} on its screen: answer it there")

    def _press(self, key: str) -> None:
        self._keyboard.press_if(key, self._is_open, self._request)

    def _is_open(self, dialog: Dialog) -> bool:
        is_the_only_one = len(self._request.questions) == 1
        return dialog.is_for(self._request) and (is_the_only_one or dialog.asks(self._question))
