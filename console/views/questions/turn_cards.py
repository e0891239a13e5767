"""A turn that has ended, well or badly."""

from collections.abc import Sequence

from console.views.lines import Line, Span, Tone
from console.views.questions.card import DrawOffer, Offer
from console.views.questions.wait_card import WaitCard


class FinishedCard(WaitCard):
    MARK = "✓"
    TONE: Tone = "good"
    TEXT_TONE: Tone = "plain"

    def offers(self) -> dict[str, Offer]:
        return {
            "write": Offer(self._reply, "Reply", "Reply"),
            "cancel": Offer(self._dismiss, "Dismiss", "Dismiss"),
            "choose": Offer(self.read_all, "Read", only_reads=True),
        }

    def choices(self, draw: DrawOffer, width: int, most_lines: int) -> Sequence[Line]:
        choices = super().choices(draw, width, most_lines)
        if self.wait.answerable:
            return choices
        return [[Span(f"{self.wait.why_not[0].upper()}{self.wait.why_not[1:]}.", "warn")], *choices]

    def _reply(self) -> None:
        heading = f"Reply to {self.place}: {self.wait.text}"
        self.write(heading, lambda waits, text: waits.reply(self.wait, text))

    def _dismiss(self) -> None:
        self.settle(lambda waits: waits.dismiss(self.wait))


class FailedCard(FinishedCard):
    MARK = "✗"
    TONE = "bad"
    TEXT_TONE = "strong"
