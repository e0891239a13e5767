import json
from contextlib import suppress
from typing import Any, Literal

from pydantic import Field, model_validator

from cells.agent.tools.tool import Caller, Tool
from cells.home import BadInput, NotFound
from cells.home.text import clip, duration, one_line
from cells.questions import Item, QuestionSettings
from cells.questions.block import outcome
from cells.questions.items import PENDING
from cells.questions.wording import QUESTION_CHARS

LISTED = 50
LEAST_SECONDS = 15 * 60  # models ask for expiries that no person could meet


class DeferredQuestions(Tool):
    """Ask the operator something without waiting for the answer. Use it when a decision is theirs and
    other work can go on meanwhile. The answer reaches you by itself later, in a block headed
    [deferred answers: N], so do not poll or wait. Offer short options: one key answers with one."""

    NAME = "deferred_questions"
    CELL = QuestionSettings

    action: Literal["request", "get", "list", "cancel"] = Field(
        "request", description="request asks; get and cancel take an id; list shows your questions."
    )
    question: str = Field(
        "", description="Complete in itself, since it is read out of context. At most 1,200 characters."
    )
    options: list[str] = Field([], description="Fixed answers, each at most 150 characters.")
    allow_text: bool = Field(True, description="Whether free text is an answer too.")
    expires: str = Field("", description="+90m, +7d, +1h 30m or an ISO time; at least 15 minutes.")
    idempotency_key: str = Field("", description="The same key is the same question.")
    id: int | None = Field(None, description="The question's number.")

    @model_validator(mode="before")
    @classmethod
    def _take_options_as_models_send_them(cls, given: dict[str, Any]) -> dict[str, Any]:
        """As a list or as its JSON, of texts or of objects. Their descriptions go under the question."""
        options = given.get("options", [])
        if isinstance(options, str):
            with suppress(ValueError, RecursionError):
                options = json.loads(options.strip() or "[]")
        if not isinstance(options, list):
            return given
        arguments = {**given, "options": [_label(option) for option in options]}
        if isinstance(given.get("question"), str):
            arguments["question"] = _with_descriptions(given["question"], options)
        return arguments

    def run(self, caller: Caller) -> str:
        if self.action == "request":
            return self._request(caller)
        own = caller.questions.board(caller.session.id).items
        if self.action == "list":
            return _listing(own)
        if self.id is None:
            raise BadInput(f"{self.action} needs the question's id: list shows them")
        found = next((item for item in own if item.id == self.id), None)
        if found is None:
            raise NotFound(f"you have no question #{self.id}: list shows yours")
        if self.action == "cancel":
            cancelled = caller.questions.cancel(found.identity, asker=caller.session.id)
            return f"#{cancelled.id} is cancelled."
        return _report(caller, found)

    def _request(self, caller: Caller) -> str:
        item = caller.questions.ask(
            self.question,
            session=caller.session.id,
            options=self.options,
            allow_text=self.allow_text,
            expires=self.expires,
            key=self.idempotency_key,
            reads=not caller.subagent,
            least_seconds=LEAST_SECONDS,
        )
        return _report(caller, item)


def _label(option: Any) -> Any:
    if isinstance(option, dict):
        return option.get("label", option)
    return option


def _with_descriptions(question: str, options: list[Any]) -> str:
    described = [option for option in options if isinstance(option, dict) and option.get("description")]
    if not described or not question.strip():
        return question
    room_for_each = (QUESTION_CHARS - len(question)) // len(described) - 1
    if room_for_each < 10:
        return question
    lines = [one_line(f"{_label(option)}: {option['description']}") for option in described]
    return "\n".join([question, *(clip(line, room_for_each) for line in lines)])


def _listing(items: tuple[Item, ...]) -> str:
    if not items:
        return "You have asked nothing."
    lines = [f"#{item.id} {item.state}: {one_line(item.question, 160)}" for item in items[:LISTED]]
    return "\n".join([*lines, "get gives an answer."])


def _report(caller: Caller, item: Item) -> str:
    if item.state == PENDING:
        left = duration(item.expires_at - item.created + 1)  # a second may pass while it is stored
        return f"#{item.id} waits for the operator, for up to {left}. Carry on: {_what_follows(caller)}."
    if caller.subagent:
        return f"#{item.id} is {item.state}. Answers go to the main session, not to a subagent."
    item = caller.questions.get(item.identity, reader=item.session)
    corrections = caller.questions.corrections(item, reader=item.session)
    return "\n\n".join(map(outcome, (item, *corrections)))


def _what_follows(caller: Caller) -> str:
    if caller.subagent:
        return "its answer will go to the main session"
    if caller.questions.settings.deliver_in_round:
        return "its answer will reach you by itself"
    return "get gives its answer later"
