"""What opens on a question: its options, a draft of the answer, and where to forward it."""

from collections.abc import Callable

from cells.home import Conflict, Refusal
from cells.home.sessions import SessionRecord
from cells.home.text import one_line
from cells.questions import Item, Questions
from console.panes.session_actions import text_field
from console.screens.choose import Choose
from console.widgets.editor import Editor
from console.widgets.lines import Span


def choose_option(item: Item, answer: Callable[[str], None]) -> Choose[tuple[int, str]]:
    return Choose(
        f"#{item.id} {item.question}",
        list(enumerate(item.options, 1)),
        lambda option: [Span(f"{option[0]}", "key", 3), Span(option[1], flex=1)],
        lambda option: answer(option[1]),
        lambda option: f"{option[1]}\n\n{item.question}",
        numbered=True,
    )


def answer_editor(
    questions: Questions, item: Item, answered: Callable[[Item], None], sent: Callable[[Item], None]
) -> Editor:
    def send(editor: Editor) -> None:
        text = editor.values["text"]
        editor.save(lambda: questions.answer(item.identity, text, "text"), answered, too_late)

    def too_late(refusal: Refusal) -> None:
        if isinstance(refusal, Conflict) and item.session:
            draft.offer_note(send_as_note)

    def send_as_note(editor: Editor) -> None:
        text = f"About #{item.id} ({one_line(item.question, 120)}): {editor.values['text']}"
        editor.save(lambda: questions.note(item.session, text), sent)

    draft = Editor(f"#{item.id} {item.question}", text_field(), submit=send, enter_submits=True)
    return draft


def choose_session(
    item: Item, sessions: list[SessionRecord], now: float, forward: Callable[[SessionRecord], None]
) -> Choose[SessionRecord]:
    return Choose(
        f"Forward #{item.id} to",
        sorted(sessions, key=lambda session: -session.last_seen),
        lambda session: [Span(session.label, flex=1), Span(f" {session.activity(now)}", "dim")],
        forward,
        lambda session: session.id,
    )
