"""The cells that serve one session."""

import functools
from contextlib import suppress
from typing import TYPE_CHECKING

from cells.governor import Governor
from cells.home import Home, Refusal
from cells.questions import Questions

if TYPE_CHECKING:
    from cells.agent.briefing import Briefing
    from cells.agent.tools import Toolbox


class Cells:
    """Each keeps its parse of its files until they change, so a server keeps one of these between events."""

    def __init__(self, home: Home):
        self.home = home
        self.questions = Questions(home)
        self.governor = Governor(home)
        self.briefing: Briefing | None = None

    @functools.cached_property
    def toolbox(self) -> "Toolbox":
        from cells.agent.tools import Toolbox

        return Toolbox(self.home)

    def has_answers_for(self, session: str) -> bool:
        with suppress(Refusal):
            return bool(self.questions.due(session))
        return False
