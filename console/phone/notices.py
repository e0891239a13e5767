"""The notices that were sent, and the choice of which to send next."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field

from console.phone.matters import Matter, Survey

# Within this many seconds, only so many waits get a notice each. More than that is a burst.
BURST_SECONDS, SINGLES = 10, 3
GATHER_SECONDS = 2
CLOSED_KEPT_FOR, CLOSED_KEPT = 86400, 200


@dataclass
class Notice:
    """It is open while its subject waits. A closed one can decide nothing, whatever happens to the subject."""

    sequence: str = ""  # ntfy's name for it
    subject: str = ""  # the key of the matter that its buttons answer
    others: tuple[str, ...] = ()  # in a burst, the keys of the matters that wait behind it
    made: float = 0.0
    is_quiet: bool = False
    title: str = ""
    gist: str = ""
    codes: dict[str, str] = field(default_factory=dict)  # by the button's name; emptied by the first tap
    closed: float = 0.0
    outcome: str = ""  # what came of a tap; a closed notice with none is withdrawn
    told: str = ""  # a digest of the last that the server took

    def code_of(self, button: str) -> str:
        return self.codes.setdefault(button, secrets.token_hex(16))


def new_notices(notices: list[Notice], survey: Survey, after: float, now: float) -> list[list[Matter]]:
    """The matters to tell of now, a list for each notice."""
    still_open = [notice for notice in notices if not notice.closed]
    if any(not notice.told for notice in still_open):
        return []  # what piles up while the server is away goes later, as one
    covered = {key for notice in still_open for key in (notice.subject, *notice.others)}
    # An answer that was undone gives the desk its time again.
    reopened = {notice.subject: notice.closed for notice in notices}
    due_at = {
        key: max(min(matter.wait.created, now), reopened.get(key, 0)) + after
        for key, matter in survey.matters.items()
        if key not in covered
    }
    due = [survey.matters[key] for key, moment in due_at.items() if moment <= now]
    if not due or _more_are_coming(due_at.values(), now):
        return []
    recent = [notice for notice in still_open if 0 <= now - notice.made < BURST_SECONDS]
    room = SINGLES - sum(1 + len(notice.others) for notice in recent)
    if len(due) <= room:
        return [[matter] for matter in due]
    if room > 0:
        return [due]
    return []


def were_all_listed(matters: list[Matter], notices: list[Notice]) -> bool:
    """Whether the phone has rung for each of them already, as part of a burst."""
    listed = {key for notice in notices for key in notice.others}
    return all(matter.key in listed for matter in matters)


def worth_keeping(notices: list[Notice], now: float) -> list[Notice]:
    """A closed notice is kept for a while, to tell a late tap that it is late."""
    closed = [notice for notice in notices if notice.closed and now - notice.closed < CLOSED_KEPT_FOR]
    return [*closed[-CLOSED_KEPT:], *(notice for notice in notices if not notice.closed)]


def _more_are_coming(moments: Iterable[float], now: float) -> bool:
    waited = [now - moment for moment in moments]
    return any(-GATHER_SECONDS <= seconds < 0 for seconds in waited) and max(waited) < BURST_SECONDS
