"""The session that asked, and what follows when it is Nodecode that hands the answers over to it."""

import os
import re

from cells.home import BadInput, Conflict, Home
from cells.home.sessions import SessionRecord, Sessions
from cells.home.settings import load_settings
from cells.questions.items import Item
from cells.questions.ledger import Ledger
from cells.questions.nodecode_block import ROOM, size_in_block
from cells.questions.settings import QuestionSettings

CLI_SESSION = "cli"
NODECODE_SESSION = r"s-[0-9A-Z]{8}"


class AlreadyRead(Conflict):
    """An answer cannot be taken back, because its asker has read it or may have."""


class Askers:
    def __init__(self, home: Home):
        self._home = home

    def record(self, session: str) -> SessionRecord:
        return Sessions(self._home).known(session)

    def needs_arranging(self, session: str) -> bool:
        """Whether to store the session's unread answers in the way that suits Nodecode's block."""
        return self._is_nodecodes(session) and self._can_hold_back()

    def require_unread(self, item: Item) -> None:
        if item.delivered:
            raise AlreadyRead(f"#{item.id} has been read: send a correction as a note")
        if not self._is_ours(item.session) and self._home.nodecode_is_running():
            raise AlreadyRead(f"Nodecode may have read #{item.id}: send a correction as a note")

    def require_room(self, item: Item, ledger: Ledger) -> None:
        """Refuse an answer, just put in the ledger, whose end Nodecode would cut off."""
        together = sum(map(size_in_block, ledger.unread(item.session)))
        if together <= ROOM or not self._is_nodecodes(item.session):
            return
        excess = size_in_block(item) - ROOM
        if excess > 0:
            raise BadInput(f"Nodecode would cut this short: make it {excess:,} characters shorter")
        if not self._can_hold_back():
            raise Conflict(
                "Nodecode would cut this short: send it once the session has read its other answers"
            )

    def _can_hold_back(self) -> bool:
        """With no retention, Nodecode deletes a held answer at once."""
        return load_settings(self._home, QuestionSettings).retention_days > 0

    def _is_ours(self, session: str) -> bool:
        return session == CLI_SESSION or bool(self.record(session).client)

    def _is_nodecodes(self, session: str) -> bool:
        home_has_been_used = os.path.lexists(self._home.root / "history.db.lock")
        if not (home_has_been_used or re.fullmatch(NODECODE_SESSION, session)):
            return False
        return not self._is_ours(session)
