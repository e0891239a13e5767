"""Reading Copilot CLI's screen. Permissions and plans are boxes, and questions are a form between rules."""

import re
from typing import NamedTuple

from cells.agent.clients.shared.screens import has_letters, has_question, last_box, squeezed
from cells.requests import DIFF, PLAN, QUESTION, Question, Request

RUN_COMMAND, USE_TOOL = "Do you want to run this command?", "Do you want to use this tool?"
ALLOW_ONCE, ALWAYS_ALLOW, DENY_IN_WORDS = "Yes", "Yes, and don't ask again for ", "No, and tell Copilot"
APPROVE_PLAN, CHANGE_PLAN = "Accept plan and continue in Interactive", "Suggest changes"
FORM_HEADING, OWN_WORDS, EMPTY_ANSWER = (
    " Copilot needs information.",
    "Other (type your",
    "Type your answer...",
)


class Dialog(NamedTuple):
    text: str = ""  # "" when no dialog is up
    inner: str = ""  # the box within it, which holds the command or the arguments
    options: dict[str, str] = {}  # each one's key, by its words
    chosen: str = ""  # the key of the option that the cursor is on

    @property
    def is_form(self) -> bool:
        return self.text.startswith(FORM_HEADING)

    @property
    def rule(self) -> str:
        """An edit's would allow every file operation, which is as good as a change of mode. So it has none."""
        offered = next((words for words in self.options if words.startswith(ALWAYS_ALLOW)), "")
        if "file operations" in offered:
            return ""
        return offered.removeprefix(ALWAYS_ALLOW)

    @property
    def takes_words(self) -> bool:
        """Whether the cursor is on its last option, where a digit would be typed as text."""
        return self.chosen == str(len(self.options))

    def is_for(self, request: Request) -> bool:
        if request.kind == PLAN:
            return "Accept plan" in "".join(self.options)
        if request.kind == QUESTION:
            clues = request.route.get("clues", [])
            return self.is_form and all(has_question(self.text, clue) for clue in clues)
        if ALLOW_ONCE not in self.options or "clues" not in request.route:
            return False
        if request.form == DIFF and (RUN_COMMAND in self.text or USE_TOOL in self.text):
            return False
        if request.route.get("boxed") and not self._holds(request.body):
            return False
        return all(squeezed(clue) in squeezed(self.text) for clue in request.route["clues"])

    def asks(self, question: Question) -> bool:
        """In a form of several fields, the tab of the one that is open stands in brackets, perhaps cut short."""
        tabs = re.findall(r"\[([^\]\n]+)\]", self.text)
        return any(has_letters(question.header, tab) for tab in tabs)

    def cursor_among(self, options: tuple[str, ...]) -> int | None:
        """The position of the form's cursor. After the options comes the one for one's own words."""
        shown = re.search(r"(?m)^ ❯ (?:[•✓] )?(.+)$", self.text)
        if shown is None:
            return None
        if shown[1].startswith(OWN_WORDS):
            return len(options)
        labels = [squeezed(option) for option in options]
        if squeezed(shown[1]) in labels:
            return labels.index(squeezed(shown[1]))
        wrapped = [position for position, label in enumerate(labels) if label.startswith(squeezed(shown[1]))]
        return wrapped[0] if len(wrapped) == 1 else None

    @property
    def is_ticked(self) -> bool:
        """Whether the form's option under the cursor is."""
        return "\n ❯ ✓ " in self.text

    @property
    def typed(self) -> str | None:
        """What is in the form's line for text; None if it has none now."""
        line = re.search(r"(?m)^ ?─+\n ?❯(.*)$", self.text)
        return line[1].strip().removeprefix(EMPTY_ANSWER) if line else None

    def _holds(self, body: str) -> bool:
        """The top of a long box is off the screen."""
        if "╭" in self.text:
            return squeezed(self.inner) == squeezed(body)
        return bool(squeezed(self.inner)) and squeezed(body).endswith(squeezed(self.inner))


def read_dialog(screen: str) -> Dialog:
    box = last_box(screen)
    if box:
        return _dialog_in(box)
    lines = [line.rstrip() for line in screen.rstrip().splitlines()]
    if FORM_HEADING in lines and lines[-1].startswith("──"):
        start = len(lines) - lines[::-1].index(FORM_HEADING) - 1
        return Dialog("\n".join(lines[start:]))
    return Dialog()


def read_prompt(screen: str) -> str | None:
    """What is typed at its prompt, which stands between two rules and has its status below."""
    lines = screen.rstrip().splitlines()
    rules = [number for number, line in enumerate(lines) if line.startswith("──")]
    if len(rules) < 2 or rules[-1] == len(lines) - 1 or read_dialog(screen).text:
        return None
    typed = "\n".join(lines[rules[-2] + 1 : rules[-1]])
    if not typed.startswith("❯"):  # as in its shell mode
        return None
    return " ".join(typed[1:].split())


def _dialog_in(box: list[str]) -> Dialog:
    """The options are the last list that starts at 1: a plan above them may hold another."""
    inner = [line.strip().strip("│") for line in box if line.startswith(" │")]
    text = "\n".join(line.rstrip() for line in box)
    options: dict[str, str] = {}
    chosen = ""
    for cursor, key, words in re.findall(r"(?m)^ ([❯ ]) (\d)\. (.*(?:\n {4,}\S.*)*)", text):
        if key == "1":
            options = {}
        options[" ".join(words.split())] = key
        if cursor == "❯":
            chosen = key
    return Dialog(text, "\n".join(inner), options, chosen)
