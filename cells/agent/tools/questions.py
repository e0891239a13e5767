from typing import Literal

from pydantic import Field

from cells.agent.tools.tool import Caller, Tool
from cells.home import BadInput, NotFound
from cells.home.text import duration, one_line
from cells.questions import Item, QuestionSettings
from cells.questions.block import outcome
from cells.questions.items import PENDING

LISTED = 50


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
    expires: str = Field("", description="+90m, +7d, +1h 30m or an ISO time.")
    idempotency_key: str = Field("", description="The same key is the same question.")
    id: int | None = Field(None, description="The question's number.")

    def run(self, caller: Caller) -> str:
        questions, session = caller.questions, caller.session.id
        if self.action == "request":
            item = questions.ask(
                self.question,
                session=session,
                options=self.options,
                allow_text=self.allow_text,
                expires=self.expires,
                key=self.idempotency_key,
                reads=not caller.subagent,
            )
            return _report(caller, item)
        own = questions.board(session).items
        if self.action == "list":
            lines = [f"#{item.id} {item.state}: {one_line(item.question, 160)}" for item in own[:LISTED]]
            return "\n".join([*lines, "get gives an answer."]) if lines else "You have asked nothing."
        if self.id is None:
            raise BadInput(f"{self.action} needs the question's id: list shows them")
        if not (found := next((item for item in own if item.id == self.id), None)):
            raise NotFound(f"you have no question #{self.id}: list shows yours")
        if self.action == "cancel":
            return f"#{questions.cancel(found.identity, asker=session).id} is cancelled."
        return _report(caller, found)


def _report(caller: Caller, item: Item) -> str:
    if item.state == PENDING:
        unasked = caller.questions.settings.deliver_in_round
        later = "its answer will reach you by itself" if unasked else "get gives its answer later"
        later = "its answer will go to the main session" if caller.subagent else later
        left = duration(item.expires_at - item.created)
        return f"#{item.id} waits for the operator, for up to {left}. Carry on: {later}."
    if caller.subagent:
        return f"#{item.id} is {item.state}. Answers go to the main session, not to a subagent."
    item = caller.questions.get(item.identity, reader=item.session)
    return "\n\n".join(map(outcome, (item, *caller.questions.corrections(item, reader=item.session))))
