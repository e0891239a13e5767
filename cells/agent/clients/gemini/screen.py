"""Reading Gemini CLI's screen, which is the only place that shows what it is waiting for."""

import re
from typing import NamedTuple

from cells.agent.clients.shared.screens import has_question, key_of, last_box, squeezed
from cells.requests import COMMAND, DIFF, PLAN, QUESTION, Question, Request

ALLOW_ONCE = "Allow once"
APPROVE_PLAN = "Yes, manually accept edits"
EMPTY_PROMPT = "Type your message"
REVIEW = "Review your answers"


class Dialog(NamedTuple):
    text: str = ""  # all that is in its box; "" when no dialog is up
    inner: str = ""  # the box within it, which holds the command or the change
    options: dict[str, str] = {}  # each one's key, by its words
    rule: str = ""  # never read: its events tell the rule

    def asks(self, question: Question) -> bool:
        return REVIEW not in self.text and has_question(self.text, question.text)

    def is_for(self, request: Request) -> bool:
        if request.kind == PLAN:
            return bool(key_of(self.options, APPROVE_PLAN))
        if request.kind == QUESTION:
            is_a_question = "Answer Questions" in self.text and not key_of(self.options, ALLOW_ONCE)
            return is_a_question and (REVIEW in self.text or any(map(self.asks, request.questions)))
        if not key_of(self.options, ALLOW_ONCE):
            return False
        if request.form == COMMAND:
            return self._shows_command(request.body)
        if request.form == DIFF and "Apply this change?" not in self.text:
            return False
        if "clues" not in request.route:
            return False
        return all(squeezed(clue) in squeezed(self.text) for clue in request.route["clues"])

    def _shows_command(self, command: str) -> bool:
        """Of a long command it shows only the last lines."""
        _, hidden, shown = self.inner.rpartition("to show) ...")
        if hidden:
            return bool(squeezed(shown)) and squeezed(command).endswith(squeezed(shown))
        return squeezed(shown) == squeezed(command)


def read_dialog(screen: str) -> Dialog:
    box = last_box(screen)
    inner = [line.strip().strip("│") for line in box if line.startswith(" │")]
    choices = re.findall(r"(?m)^ [● ] +(\d)\. +(.*?) *$", "\n".join(box))
    return Dialog("\n".join(box), "\n".join(inner), {words: key for key, words in choices})


def read_prompt(screen: str) -> str | None:
    """What is typed at its prompt: "" for nothing, and None when no ordinary prompt is on the screen."""
    if read_dialog(screen).text:
        return None
    for line in reversed(screen.rstrip().splitlines()[-8:]):
        found = re.match(r"[│ ] ?[>*] (.*?)[│ ]*$", line)
        if found:
            typed = found[1]
            # The placeholder stands after the cursor's cell, so it is two spaces further in than typed text.
            if typed.startswith(f"  {EMPTY_PROMPT}"):
                return ""
            return typed or " "  # with no placeholder, something is typed, if only spaces
    return None
