"""What the rows of an agent's waits have in common."""

from collections.abc import Callable, Sequence

from cells.agent import Wait, Waits
from cells.home import Conflict, Refusal, SessionRecord, duration, one_line
from console.views.face import Draft, Editing
from console.views.lines import Line, Span, Tone, without_middle
from console.views.questions.acting import Acting
from console.views.questions.card import Card, Columns, DrawOffer
from console.views.questions.wording import facts_of
from console.views.session_actions import TEXT_FIELD


class WaitCard(Card):
    MARK = "!"
    TONE: Tone = "warn"
    TEXT_TONE: Tone = "strong"

    def __init__(self, acting: Acting, wait: Wait, place: str, body: Line):
        self.acting = acting
        self.wait = wait
        self.place = place
        self.body = body
        self.session = SessionRecord(wait.session, wait.client, wait.project, wait.branch)

    def row(self, columns: Columns) -> Line:
        age = duration(self.acting.clock() - self.wait.created)
        return [
            Span(self.MARK, self.TONE, columns.mark),
            Span(without_middle(self.place, columns.place), "accent", columns.place),
            Span("  "),
            Span(one_line(self.wait.text, 200), self.TEXT_TONE, flex=1),
            Span(age, "dim", 5, right=True),
        ]

    def detail(self, draw: DrawOffer) -> Sequence[Line]:
        return [[Span(facts_of(self.wait), "dim")], self.body]

    def copy_text(self) -> str:
        if self.wait.request:
            return self.wait.request.body
        return self.wait.message

    def read_all(self) -> None:
        detail = self.detail(lambda verb, words: [Span(words)])
        self.acting.face.read(f"{self.place}: {self.wait.text}", *detail)

    def settle(self, verb: Callable[[Waits], str]) -> None:
        self.acting.settle(self.acting.with_waits(verb), self.acting.face.flash)

    def write(self, heading: str, verb: Callable[[Waits, str], str]) -> None:
        """Open a draft for `verb`. If the wait has ended meanwhile, the words can still go as a message."""
        acting = self.acting

        def send(editing: Editing) -> None:
            def too_late(refusal: Refusal) -> None:
                if isinstance(refusal, Conflict):
                    editing.offer_note(send_as_message)

            text = editing.values["text"]
            editing.save(acting.with_waits(lambda waits: verb(waits, text)), sent, too_late)

        def send_as_message(editing: Editing) -> None:
            text = editing.values["text"]
            editing.save(acting.with_waits(lambda waits: waits.agents.send(self.wait.session, text)), sent)

        def sent(outcome: str) -> None:
            acting.view.guard.pause()
            acting.face.flash(outcome)

        acting.face.edit(Draft(heading, [TEXT_FIELD], send, enter_submits=True, subject=self.wait.id))
