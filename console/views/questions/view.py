"""The Questions pane: the keys that answer what waits."""

from collections.abc import Callable
from typing import Any

from cells.questions import ANSWERED
from console.views.actions import Action, F, Hint, action, digits
from console.views.questions.card import Offer
from console.views.questions.item_card import ItemCard
from console.views.questions.listing import BoardList
from console.views.session_actions import go_to_terminal, lacks_terminal, write_note


def offered(verb: str, keys: str, label: str, help: str, **traits: Any) -> Callable[[F], F]:
    """Declare an action whose effect depends on the row: it finds its verb among the selected card's offers."""

    def why_not(view: "QuestionsView", verb: str) -> str | None:
        return view.why_not(verb)

    return action(
        f"questions.{verb}", keys, label, help, arguments=(verb,), off=why_not, writes=True, **traits
    )


class QuestionsView(BoardList):
    NAME = "questions"
    TITLE = "Questions"
    ABOUT = (
        "Everything that waits for you, most urgent first: ! a permission, ? a client's question or a plan, "
        "✗ a failed turn, #7 a deferred question, ✓ a finished turn. The agent's own dialog works too, and the "
        "first answer wins. When the selection moves by itself, the answer keys are off for a moment, so a "
        "held key cannot answer the next row."
    )

    def hint(self, action: Action) -> Hint | None:
        offers = self._offers()
        verb = action.id.removeprefix("questions.")
        if verb not in offers:
            return super().hint(action)
        if not offers[verb].label:
            return None
        stands_for_all_digits = "option_2" in offers and not offers["option_2"].label
        if stands_for_all_digits:
            return Hint(offers[verb].label, action.shown_key)
        return Hint(offers[verb].label)

    def obstacle(self, action: Action, owner: object) -> str | None:
        offer = self._offers().get(action.id.removeprefix("questions."))
        if offer and offer.only_reads:
            return None
        return super().obstacle(action, owner)

    def why_not(self, verb: str) -> str | None:
        if self.rows.selected is None:
            return "Nothing is selected."
        if verb not in self._offers():
            return self.card.why_not(verb)
        return None

    def _lacks_option(self, number: int) -> str | None:
        return self.why_not(f"option_{number}")

    def _lacks_session(self) -> str | None:
        if self.rows.selected is None or not self.card.session.id:
            return "No session is named here."
        return None

    def _lacks_terminal(self) -> str | None:
        return self._lacks_session() or lacks_terminal(self, self.card.session)

    @digits(
        "questions.option",
        "Answer",
        "Answer with that option; 1 allows, 2 allows always, 3 denies",
        off=_lacks_option,
        writes=True,
        guarded=True,
    )
    def option(self, number: int) -> None:
        self.do(f"option_{number}")

    @offered(
        "write",
        "a",
        "Write",
        "Write an answer, a reply, feedback, or why you deny",
        guarded=True,
        opens_text=True,
    )
    @offered(
        "choose",
        "enter",
        "Options",
        "Choose from all the options, or read all of it",
        guarded=True,
        opens_text=True,
    )
    @offered("cancel", "x", "Cancel", "Cancel a question, or dismiss a finished turn", guarded=True)
    @offered("take_back", "u", "Take back", "Take an answer back, or correct one that was read")
    @offered("confirm", "c", "Confirm", "Confirm an answer that no process of yours wrote", guarded=True)
    @offered("forward", "f", "Forward", "Send the answer to another session too")
    def do(self, verb: str) -> None:
        self._offers()[verb].run()

    @action(
        "questions.visit",
        "w",
        "Terminal",
        "Go to the agent's tmux pane, or copy its resume command",
        off=_lacks_terminal,
    )
    def visit(self) -> None:
        go_to_terminal(self, self.card.session)

    @action(
        "questions.note",
        "n",
        "Note",
        "Send the session a note, or correct its answer",
        off=_lacks_session,
        writes=True,
        opens_text=True,
    )
    def note(self) -> None:
        card = self.card
        if isinstance(card, ItemCard) and card.item.state == ANSWERED:
            write_note(self, card.session, corrects=card.item)
        else:
            write_note(self, card.session)

    def _offers(self) -> dict[str, Offer]:
        if self.rows.selected is None:
            return {}
        offers = self.card.offers()
        ended = self._acting.just_ended
        if ended in self.loaded.items:
            card = ItemCard(self._acting, self.loaded.items[ended], self.loaded.board, self.loaded.sessions)
            offers.setdefault("take_back", Offer(card.take_back, "Take back"))
        return offers


VIEW = QuestionsView
