"""What opens on a deferred question: its options, a draft of the answer, and where to forward it."""

from collections.abc import Callable

from cells.home import Conflict, Refusal, SessionRecord, one_line
from cells.questions import Item, Questions
from console.views.face import Draft, Editing, Menu
from console.views.lines import Span
from console.views.session_actions import TEXT_FIELD


def option_menu(item: Item, answer: Callable[[str], None]) -> Menu[tuple[int, str]]:
    return Menu(
        f"#{item.id} {item.question}",
        list(enumerate(item.options, 1)),
        draw=lambda option: [Span(f"{option[0]}", "key", 3), Span(option[1], flex=1)],
        chosen=lambda option: answer(option[1]),
        describe=lambda option: f"{option[1]}\n\n{item.question}",
        numbered=True,
    )


def answer_draft(
    questions: Questions, item: Item, answered: Callable[[Item], None], sent: Callable[[Item], None]
) -> Draft:
    def send(editing: Editing) -> None:
        def too_late(refusal: Refusal) -> None:
            if isinstance(refusal, Conflict) and item.session:
                editing.offer_note(send_as_note)

        text = editing.values["text"]
        editing.save(lambda: questions.answer(item.identity, text, "text"), answered, too_late)

    def send_as_note(editing: Editing) -> None:
        text = f"About #{item.id} ({one_line(item.question, 120)}): {editing.values['text']}"
        editing.save(lambda: questions.note(item.session, text), sent)

    return Draft(f"#{item.id} {item.question}", [TEXT_FIELD], send, enter_submits=True)


def session_menu(
    item: Item, sessions: list[SessionRecord], now: float, forward: Callable[[SessionRecord], None]
) -> Menu[SessionRecord]:
    return Menu(
        f"Forward #{item.id} to",
        sorted(sessions, key=lambda session: -session.last_seen),
        draw=lambda session: [Span(session.label, flex=1), Span(f" {session.activity(now)}", "dim")],
        chosen=forward,
        describe=lambda session: session.id,
    )
