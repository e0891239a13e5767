"""A permission and a plan."""

from collections.abc import Sequence
from functools import partial

from cells.home import one_line
from cells.requests import ALLOW, ALWAYS, DENY, Decision, Request
from console.views.lines import Line, Span
from console.views.questions.card import DrawOffer, Offer
from console.views.questions.wait_card import WaitCard
from console.views.questions.wording import facts_of, reason_of

RULE_CHARS = 70
SHORT_BODY_CHARS = 200  # for one that is longer, the footer offers the reader


class RequestCard(WaitCard):
    """Something that blocks its agent."""

    @property
    def request(self) -> Request:
        assert self.wait.request
        return self.wait.request

    def decisions(self) -> dict[str, Offer]:
        raise NotImplementedError

    def detail(self, draw: DrawOffer) -> Sequence[Line]:
        return [[Span(facts_of(self.wait), "dim")], *reason_of(self.request), self.body]

    def offers(self) -> dict[str, Offer]:
        offers = {"choose": Offer(self.read_all, only_reads=True)}
        if len(self.request.body) > SHORT_BODY_CHARS:
            offers["choose"] = Offer(self.read_all, "Read", only_reads=True)
        if self.wait.answerable:
            offers.update(self.decisions())
        return offers

    def why_not(self, verb: str) -> str:
        if not self.wait.answerable:
            return f"It cannot be answered from here: {self.wait.why_not}."
        return super().why_not(verb)

    def choices(self, draw: DrawOffer, width: int, most_lines: int) -> Sequence[Line]:
        if self.wait.answerable:
            return super().choices(draw, width, most_lines)
        return [[Span(self.why_not(""), "warn")], draw("visit", "Go to its terminal")]

    def decide(self, decision: Decision) -> None:
        self.settle(lambda waits: waits.decide(self.wait, decision))

    def deny_with_words(self, heading: str) -> None:
        self.write(heading, lambda waits, text: waits.decide(self.wait, Decision(DENY, text)))


class PermissionCard(RequestCard):
    """Deny is 3 even where there is no 2, so that a key never changes its meaning."""

    def detail(self, draw: DrawOffer) -> Sequence[Line]:
        lines = list(super().detail(draw))
        if len(self.request.rule) > RULE_CHARS:
            lines.append([Span("Always would add: ", "dim"), Span(self.request.rule)])
        return lines

    def decisions(self) -> dict[str, Offer]:
        offers = {"option_1": Offer(partial(self.decide, Decision(ALLOW)), "Allow", "Allow once")}
        if self.request.rule:
            words = f"Always: {one_line(self.request.rule, RULE_CHARS)}"
            offers["option_2"] = Offer(partial(self.decide, Decision(ALWAYS)), "Always", words)
        offers["option_3"] = Offer(partial(self.decide, Decision(DENY)), "Deny", "Deny")
        heading = f"Deny, and tell {self.place} why: {self.wait.text}"
        offers["write"] = Offer(
            partial(self.deny_with_words, heading), "Deny and say why", "Deny and say why"
        )
        return offers

    def why_not(self, verb: str) -> str:
        if verb == "option_2" and self.wait.answerable:
            return "Its client has no rule for this call, so it can only be allowed once."
        return super().why_not(verb)


class PlanCard(RequestCard):
    """1 agrees and 3 refuses, as for a permission."""

    MARK = "?"

    def decisions(self) -> dict[str, Offer]:
        heading = f"What should {self.place} change in its plan?"
        return {
            "option_1": Offer(partial(self.decide, Decision(ALLOW)), "Approve", "Approve"),
            "option_3": Offer(partial(self.decide, Decision(DENY)), "Keep planning", "Keep planning"),
            "write": Offer(partial(self.deny_with_words, heading), "Feedback", "Send feedback"),
        }
