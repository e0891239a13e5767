"""Reading Qwen Code's screen."""

import re
from typing import NamedTuple

from cells.agent.clients.shared.screens import has_letters, has_question, key_of, squeezed
from cells.requests import COMMAND, DIFF, PLAN, QUESTION, Question, Request

ALLOW_ONCE, ALWAYS_ALLOW, IN_THIS_PROJECT = "Yes, allow once", "Always allow ", " in this project"
APPROVE_PLAN = "Yes, and manually approve edits"
SUBMIT = "Submit answers"
OWN_WORDS = "Type something..."
EMPTY_PROMPT = "Type your message"
# Its spinner while it waits for a person. The words beside it depend on its language.
WAITING = r"(?m)^ +⠏ "
STYLE = r"\x1b\[[\d;:]*m"
# The cursor on the first letter, and the rest in a colour of its own. Typed text has the plain colour.
SUGGESTION = r"> (?:\x1b\[(?:4|7|39)m)+.(?:\x1b\[\d+m)*\x1b\[(?:38;[\d;]+|3[0-7]|9[0-7])m"


class Dialog(NamedTuple):
    text: str = ""  # from the line of its call to its last option; "" when no dialog is up
    subject: str = ""  # the indented lines above its options, which hold the command
    options: dict[str, str] = {}  # each one's key, by its words
    chosen: str = ""  # the key of the option that the cursor is on

    @property
    def always(self) -> str:
        """The option that adds a rule, unless it is cut short. An edit's "allow always" would change the mode."""
        offered = (words for words in self.options if words.startswith(ALWAYS_ALLOW))
        return next((words for words in offered if words.endswith(IN_THIS_PROJECT)), "")

    @property
    def rule(self) -> str:
        return self.always.removeprefix(ALWAYS_ALLOW)

    def asks(self, question: Question) -> bool:
        return SUBMIT not in self.options and has_question(self.text, question.text)

    def is_for(self, request: Request) -> bool:
        if request.kind == PLAN:
            return APPROVE_PLAN in self.options
        is_permission = bool(key_of(self.options, ALLOW_ONCE))
        if request.kind == QUESTION:
            is_a_question = bool(self.options) and not is_permission and APPROVE_PLAN not in self.options
            return is_a_question and (SUBMIT in self.options or any(map(self.asks, request.questions)))
        if not is_permission or (request.form == DIFF) != ("Apply this change?" in self.text):
            return False
        if request.form == COMMAND:
            return self._shows_command(request.body)
        is_a_command = self.text.startswith("  ? Shell ")  # which could hold any words
        return not is_a_command and all(has_letters(self.text, clue) for clue in request.route["clues"])

    def _shows_command(self, command: str) -> bool:
        """Of a long command it shows only the first lines. Its own warnings may follow."""
        shown, *hidden = re.split(r"\.\.\. last \d+ lines? hidden \.\.\.", self.subject)
        if hidden:
            return bool(squeezed(shown)) and squeezed(command).startswith(squeezed(shown))
        ends = [warning.start() for warning in re.finditer(r"(?m)^ +⚠", shown)]
        return any(squeezed(shown[:end]) == squeezed(command) for end in [*ends, len(shown)])


def read_dialog(screen: str) -> Dialog:
    """A dialog is up only while the spinner waits. Other calls of its round may stand above and below it."""
    plain = re.sub(r"(?m)[ │█]+$", "", screen)  # without its scroll bar
    *above, _ = re.split(WAITING, plain)
    if not above:
        return Dialog()
    lines = above[-1].splitlines()
    cursors = [number for number, line in enumerate(lines) if re.match(r" +[›❯] (?:\[.\] )?\d\. ", line)]
    if not cursors:
        return Dialog(text="a dialog that is out of sight")
    calls = [number for number, line in enumerate(lines) if re.match(r"  \S", line)]
    start = max((number for number in calls if number < cursors[-1]), default=0)
    end = min((number for number in calls if number > cursors[-1]), default=len(lines))
    return _dialog_in("\n".join(lines[start:end]))


def read_prompt(styled_screen: str) -> str | None:
    """What is typed at its prompt, from a screen with its colours. A suggestion there counts as nothing."""
    styled = styled_screen.splitlines()
    lines = [re.sub(STYLE, "", line) for line in styled]
    rules = [number for number, line in enumerate(lines) if line.startswith("  ──")]
    if len(rules) < 2 or re.search(WAITING, "\n".join(lines)):
        return None
    first = rules[-2] + 1
    if not re.match(r"  [>*] ", lines[first]):  # as in its shell mode
        return None
    typed = "\n".join(lines[first : rules[-1]])[4:]
    if typed.startswith(f"  {EMPTY_PROMPT}"):
        return ""
    if "\u200b" not in typed and re.search(SUGGESTION, styled[first].replace("* ", "> ", 1)):
        return ""
    return " ".join(typed.replace("\u200b", "").split()) or " "


def _dialog_in(text: str) -> Dialog:
    """The options are the last list that starts at 1: a plan or a command above them may hold another."""
    starts = [first.start() for first in re.finditer(r"(?m)^ +[›❯]? *(?:\[.\] )?1\. ", text)]
    if not starts:
        return Dialog(text)
    head, listed = text[: starts[-1]], text[starts[-1] :]
    options, chosen = {}, ""
    for cursor, key, words in re.findall(r"(?m)^ +([›❯]?) *(?:\[.\] )?(\d)\. (.*)", listed):
        options[words] = key
        if cursor:
            chosen = key
    return Dialog(text, _subject_in(head), options, chosen)


def _subject_in(head: str) -> str:
    """It follows the call's own lines, which are less far in, and a blank line. It ends at the dialog's question."""
    above_question = re.split(r"(?m)^   \S", head)[0]
    *call_lines, rest = re.split(r"(?m)^ {0,4}\S.*$", above_question)
    if not call_lines:
        return ""  # its top may be off the screen
    return rest.partition("\n\n")[2]
