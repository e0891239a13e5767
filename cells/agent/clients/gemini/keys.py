"""Typing into Gemini CLI, which takes no answer but keys."""

from collections.abc import Callable

from cells.agent.clients.gemini.screen import (
    ALLOW_ONCE,
    APPROVE_PLAN,
    REVIEW,
    Dialog,
    read_dialog,
    read_prompt,
)
from cells.agent.clients.shared.keyboard import Keyboard, begun_there
from cells.requests import ALLOW, ALWAYS, PLAN, Decision, Question, Request

MOST_MOVES = 12
NO_REASON = "Not approved: keep planning."


class ClientKeyboard(Keyboard[Dialog]):
    def dialog(self) -> Dialog:
        return read_dialog(self.terminal.screen())

    def prompt(self) -> str | None:
        return read_prompt(self.terminal.screen())

    def decide(self, request: Request, others: list[Request], decision: Decision) -> None:
        dialog = self.own_dialog(request, others)
        if request.kind == PLAN and decision.verb != ALLOW:
            self._write_in(decision.message or NO_REASON, lambda dialog: dialog.is_for(request), request)
            return
        _require_untouched(dialog, request)
        self.choose(dialog, dialog.options, _option_for(request, decision))

    def answer(self, request: Request, decision: Decision) -> None:
        for question, answer in zip(request.questions, decision.answers, strict=True):
            self._answer_one(request, question, answer)
        if len(request.questions) > 1:
            self.press_if("Enter", lambda dialog: dialog.is_for(request) and REVIEW in dialog.text, request)

    def _answer_one(self, request: Request, question: Question, answer: tuple[str, ...]) -> None:
        def asks_it(dialog: Dialog) -> bool:
            return dialog.is_for(request) and dialog.asks(question)

        _require_untouched(self.awaited(asks_it, request), request)
        for value in answer:
            if value in question.options:
                self.press_if(str(question.options.index(value) + 1), asks_it, request)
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
            if is_on_done(self.awaited(is_right, request)):
                break
            self.press_if("Down", is_right, request)
        self.press_if("Enter", is_on_done, request)

    def _write_in(self, text: str, is_right: Callable[[Dialog], bool], request: Request) -> None:
        if _has_own_text(self.awaited(is_right, request)):
            raise begun_there(request)
        self.paste_if(text, is_right, request)
        self.press_if("Enter", lambda dialog: is_right(dialog) and "Enter to submit" in dialog.text, request)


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
        raise begun_there(request)
