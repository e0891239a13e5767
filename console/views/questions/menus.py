"""The menus that open on a question."""

from collections.abc import Callable, Sequence

from cells.home import SessionRecord
from console.views.face import Menu
from console.views.lines import Span


def option_menu(
    question: str, options: Sequence[str], answer: Callable[[str], None]
) -> Menu[tuple[int, str]]:
    return Menu(
        question,
        list(enumerate(options, 1)),
        draw=lambda option: [Span(f"{option[0]}", "key", 3), Span(option[1], flex=1)],
        chosen=lambda option: answer(option[1]),
        describe=lambda option: f"{option[1]}\n\n{question}",
        numbered=True,
    )


def session_menu(
    title: str, sessions: list[SessionRecord], now: float, chosen: Callable[[SessionRecord], None]
) -> Menu[SessionRecord]:
    return Menu(
        title,
        sorted(sessions, key=lambda session: (-session.last_seen, session.id)),
        draw=lambda session: [Span(session.label, flex=1), Span(f" {session.activity(now)}", "dim")],
        chosen=chosen,
        describe=lambda session: session.id,
    )
