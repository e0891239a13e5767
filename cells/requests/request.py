"""What an agent is blocked on, and what the operator may decide about it."""

from typing import Any, NamedTuple

from cells.home.errors import BadInput
from cells.home.jsontext import dump_json
from cells.home.text import digest

PERMISSION, QUESTION, PLAN = "permission", "question", "plan"
COMMAND, DIFF, TEXT = "command", "diff", "text"
ALLOW, ALWAYS, DENY, ANSWER = "allow", "always", "deny", "answer"

MESSAGE_CHARS = 8000


class Question(NamedTuple):
    """One of the client's own questions. `descriptions` has one text for each option, or is empty."""

    text: str
    options: tuple[str, ...] = ()
    descriptions: tuple[str, ...] = ()
    header: str = ""
    several: bool = False  # more than one option may be chosen
    takes_text: bool = True
    id: str = ""  # the client's own name for it


class Request(NamedTuple):
    kind: str  # PERMISSION, QUESTION or PLAN
    text: str  # a short line for a list: "Run npm test"
    body: str = ""  # all of it: the command, the diff, the tool's arguments or the plan
    form: str = TEXT  # how to draw the body: COMMAND, DIFF or TEXT
    tool: str = ""
    folder: str = ""
    reason: str = ""  # the agent's
    rule: str = ""  # what "always" would add; without one, "always" is not offered
    questions: tuple[Question, ...] = ()
    why_not: str = ""  # why we cannot answer it
    route: dict[str, Any] = {}  # what the client's package needs in order to answer it

    # Filled in when it is listed.
    id: str = ""
    session: str = ""
    agent: str = ""  # the subagent that asks
    created: float = 0.0
    holder: int = 0  # the process that waits for the decision; 0 where the client is reached directly

    @property
    def answerable(self) -> bool:
        return not self.why_not

    @property
    def options(self) -> tuple[str, ...]:
        """The choices, in words and in order. For several questions, those of the first."""
        if self.kind == QUESTION:
            return self.questions[0].options if self.questions else ()
        return tuple(words for words, _ in self.choices)

    @property
    def choices(self) -> tuple[tuple[str, "Decision"], ...]:
        """Each whole decision that one key or button can make, with its words."""
        if not self.answerable:
            return ()
        if self.kind == PLAN:
            return ("Approve", Decision(ALLOW)), ("Keep planning", Decision(DENY))
        if self.kind == PERMISSION:
            always = [(f"Always: {self.rule}", Decision(ALWAYS))] if self.rule else []
            return ("Allow once", Decision(ALLOW)), *always, ("Deny", Decision(DENY))
        if len(self.questions) != 1:
            return ()
        return tuple((option, Decision(ANSWER, answers=((option,),))) for option in self.options)

    @property
    def fingerprint(self) -> str:
        """Names the request together with all that the operator is shown of it."""
        shown = (self.id, self.kind, self.text, self.body, self.tool, self.folder, self.rule, self.questions)
        return digest(dump_json(shown))

    def check(self, decision: "Decision") -> None:
        """Refuse a decision that does not fit this request."""
        if not self.answerable:
            raise BadInput(f"{self.id} cannot be answered from here: {self.why_not}")
        if len(decision.message) > MESSAGE_CHARS:
            raise BadInput(f"the message is over the limit of {MESSAGE_CHARS:,} characters")
        if decision.verb == DENY:
            return
        if self.kind == QUESTION:
            self._check_answers(decision)
        elif decision.verb == ALWAYS and not self.rule:
            raise BadInput(f"the client has no rule for {self.id}, so it can only be allowed once")
        elif decision.verb not in (ALLOW, ALWAYS):
            raise BadInput(f"{self.id} is a {self.kind}: allow or deny it")

    def _check_answers(self, decision: "Decision") -> None:
        if decision.verb != ANSWER:
            raise BadInput(f"{self.id} is a question: answer it")
        if len(decision.answers) != len(self.questions):
            raise BadInput(f"{self.id} asks {len(self.questions)} in all: give one answer for each")
        for question, answer in zip(self.questions, decision.answers, strict=True):
            if not answer or not all(value.strip() for value in answer):
                raise BadInput(f"the answer to {question.text!r} is empty")
            if sum(map(len, answer)) > MESSAGE_CHARS:
                raise BadInput(f"an answer is over the limit of {MESSAGE_CHARS:,} characters")
            if len(answer) > 1 and not question.several:
                raise BadInput(f"{question.text!r} takes one choice")
            if not question.takes_text and not set(answer) <= set(question.options):
                raise BadInput(f"{question.text!r} takes only: {', '.join(question.options)}")


class Decision(NamedTuple):
    verb: str  # ALLOW, ALWAYS, DENY or ANSWER
    message: str = ""  # with DENY: words for the model
    answers: tuple[tuple[str, ...], ...] = ()  # with ANSWER: for each question, options' words or free text


def typed_answer(question: Question, words: str) -> tuple[str, ...]:
    """An answer as it is typed on a command line: an option's words or number, "1,3", or free text."""
    words = words.strip()
    if words in question.options:
        return (words,)
    numbered = {str(number): option for number, option in enumerate(question.options, 1)}
    named = numbered | {option.casefold(): option for option in question.options}
    parts = [part.strip().casefold() for part in words.split(",")]
    if all(part in named for part in parts):
        return tuple(dict.fromkeys(named[part] for part in parts))
    return (words,)
