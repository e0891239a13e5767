"""A client's own questions. They are answered one after another, and sent together after the last."""

from collections.abc import Sequence
from functools import partial

from rich.cells import cell_len

from cells.home import one_line
from cells.requests import ANSWER, DENY, Decision, Question, typed_answer
from console.views.face import Draft, Editing
from console.views.lines import Line, Span
from console.views.questions.card import DIGITS, DrawOffer, Offer
from console.views.questions.menus import option_menu
from console.views.questions.request_cards import RequestCard
from console.views.questions.wording import facts_of
from console.views.session_actions import TEXT_FIELD

OPTION_CELLS = 24  # descriptions line up after options as long as this


class QuestionCard(RequestCard):
    MARK = "?"

    @property
    def given(self) -> list[tuple[str, ...]]:
        return self.acting.answers.setdefault(self.wait.id, [])

    @property
    def ticked(self) -> set[str]:
        return self.acting.ticked.setdefault(self.wait.id, set())

    @property
    def question(self) -> Question:
        """The first that has no answer yet."""
        return self.request.questions[len(self.given)]

    @property
    def is_last(self) -> bool:
        return len(self.given) == len(self.request.questions) - 1

    def detail(self, draw: DrawOffer) -> Sequence[Line]:
        lines: list[Line] = [[Span(facts_of(self.wait), "dim")]]
        for place, question in enumerate(self.request.questions):
            if place < len(self.given):
                answer = ", ".join(self.given[place])
                lines.append(
                    [
                        Span(f"✓ {one_line(question.header or question.text, 60)} ", "dim"),
                        Span(answer, "good"),
                    ]
                )
            elif place == len(self.given):
                lines += self._current_lines(draw)
            else:
                lines.append([Span(f"Then: {question.text}  ({' / '.join(question.options)})", "dim")])
        return lines

    def decisions(self) -> dict[str, Offer]:
        question = self.question
        offers = {
            f"option_{number}": Offer(partial(self._pick, option))
            for number, option in enumerate(question.options[:DIGITS], 1)
        }
        if offers:
            label = "Tick" if question.several else "Answer"
            offers["option_1"] = offers["option_1"]._replace(label=label)
        if self.ticked:
            label = "Send" if self.is_last else "Next question"
            offers["choose"] = Offer(partial(self._answer, self._ticked_options()), label, label)
        else:
            offers["choose"] = self._without_ticks()
        if question.takes_text or question.several:
            offers["write"] = Offer(self._write, "Write", "Write your own")
        if self.given:
            offers["take_back"] = Offer(self._go_back, "Back", "Back")
        offers["cancel"] = Offer(partial(self.decide, Decision(DENY)), "Decline", "Decline")
        return offers

    def why_not(self, verb: str) -> str:
        if self.wait.answerable and verb == "write":
            return "This question takes only its options."
        if self.wait.answerable and verb.startswith("option_"):
            return f"This question has no {verb.replace('_', ' ')}."
        return super().why_not(verb)

    def _without_ticks(self) -> Offer:
        """What Enter does while nothing is ticked."""
        question = self.question
        if not question.options:
            return Offer(self._write)
        menu = partial(self.acting.face.choose, option_menu(question.text, question.options, self._pick))
        if len(question.options) > DIGITS:
            return Offer(menu, "Options", "Choose from all")
        return Offer(menu)

    def _current_lines(self, draw: DrawOffer) -> list[Line]:
        question, count = self.question, len(self.request.questions)
        title = [Span(question.text, "strong")]
        if count > 1:
            title.append(Span(f"  {len(self.given) + 1} of {count}", "dim"))
        if question.several:
            title.append(Span("  choose any", "dim"))
        lines: list[Line] = [title]
        descriptions = dict(zip(question.options, question.descriptions, strict=False))
        column = min(max(map(cell_len, question.options), default=0), OPTION_CELLS)
        for number, option in enumerate(question.options, 1):
            words = one_line(option)
            gap = " " * max(column - cell_len(words), 0)
            if option in self.ticked:
                words = f"[x] {words}"
            elif question.several:
                words = f"[ ] {words}"
            spans = [Span(f"{number} ", "dim"), Span(words)]
            if number <= DIGITS and self.wait.answerable:
                spans = draw(f"option_{number}", words)
            lines.append([*spans, Span(f"{gap}  {one_line(descriptions.get(option, ''))}", "dim")])
        return lines

    def _ticked_options(self) -> tuple[str, ...]:
        return tuple(option for option in self.question.options if option in self.ticked)

    def _pick(self, option: str) -> None:
        if self.question.several:
            self.ticked.symmetric_difference_update([option])
        else:
            self._answer((option,))

    def _answer(self, answer: tuple[str, ...]) -> None:
        if self.is_last:
            self.decide(self._decision(answer))
        else:
            self._advance(answer)

    def _decision(self, last_answer: tuple[str, ...]) -> Decision:
        return Decision(ANSWER, answers=(*self.given, last_answer))

    def _advance(self, answer: tuple[str, ...]) -> None:
        self.given.append(answer)
        self.ticked.clear()
        self.acting.view.guard.pause()  # a held digit must not answer the next question

    def _go_back(self) -> None:
        self.given.pop()
        self.ticked.clear()

    def _write(self) -> None:
        question, ticked = self.question, self._ticked_options()
        heading = f"{self.place}: {question.text}"

        def answer_of(text: str) -> tuple[str, ...]:
            if question.several:
                return tuple(dict.fromkeys((*ticked, *typed_answer(question, text))))
            return (text.strip(),)

        def keep(editing: Editing) -> None:
            text = editing.values["text"]
            if text.strip():
                editing.save(lambda: answer_of(text), self._advance)
            else:
                editing.refuse("the answer is empty")

        if self.is_last:
            self.write(heading, lambda waits, text: waits.decide(self.wait, self._decision(answer_of(text))))
        else:
            subject = f"{self.wait.id} {len(self.given)}"
            self.acting.face.edit(Draft(heading, [TEXT_FIELD], keep, enter_submits=True, subject=subject))
