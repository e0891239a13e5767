"""Typing into Qwen Code."""

from cells.agent.clients.qwen.screen import (
    ALLOW_ONCE,
    ALWAYS_ALLOW,
    APPROVE_PLAN,
    OWN_WORDS,
    SUBMIT,
    Dialog,
    read_dialog,
    read_prompt,
)
from cells.agent.clients.shared.keyboard import Keyboard, begun_there
from cells.requests import ALWAYS, DENY, PLAN, Decision, Question, Request


class ClientKeyboard(Keyboard[Dialog]):
    def dialog(self) -> Dialog:
        return read_dialog(self.terminal.screen())

    def prompt(self) -> str | None:
        return read_prompt(self.terminal.screen("-e"))

    def decide(self, request: Request, others: list[Request], decision: Decision) -> None:
        dialog = self.own_dialog(request, others)
        self.choose(dialog, dialog.options, _option_for(request, decision))

    def answer(self, request: Request, decision: Decision) -> None:
        first = self.awaited(lambda dialog: dialog.is_for(request), request)
        if "✓" in first.text or not first.asks(request.questions[0]):
            raise begun_there(request)
        for question, answer in zip(request.questions, decision.answers, strict=True):
            self._answer_one(request, question, answer)
        if len(request.questions) > 1:
            self.press_if("Enter", lambda dialog: dialog.options.get(SUBMIT) == dialog.chosen, request)

    def _answer_one(self, request: Request, question: Question, answer: tuple[str, ...]) -> None:
        """A digit chooses an option. Where several may be chosen it only moves there, and Space ticks it."""
        own_words_key = str(len(question.options) + 1)

        def asks_it(dialog: Dialog) -> bool:
            return dialog.is_for(request) and dialog.asks(question)

        def move_to(key: str) -> None:
            if self.awaited(asks_it, request).chosen != key:
                self.press_if(key, asks_it, request)

        before = self.awaited(asks_it, request)
        if before.options.get(OWN_WORDS) != own_words_key:
            raise begun_there(request)
        keys = [str(question.options.index(value) + 1) for value in answer if value in question.options]
        free_text = ", ".join(value for value in answer if value not in question.options)
        for key in keys:
            if question.several:
                move_to(key)
                self.press_if("Space", asks_it, request)
            else:
                self.press_if(key, asks_it, request)
        if free_text:
            move_to(own_words_key)
            self.write_if(
                free_text, lambda dialog: asks_it(dialog) and dialog.chosen == own_words_key, request
            )
        elif question.several:
            self.press_if("Enter", asks_it, request)


def _option_for(request: Request, decision: Decision) -> str:
    if decision.verb == DENY:
        return "No"
    if request.kind == PLAN:
        return APPROVE_PLAN  # another Yes could leave it in a mode that asks for less
    if decision.verb == ALWAYS:
        return ALWAYS_ALLOW + request.rule
    return ALLOW_ONCE
