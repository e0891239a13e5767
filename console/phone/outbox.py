"""Keeps the notices true to what waits, and turns taps into decisions. It works on the disk alone."""

import secrets
from dataclasses import asdict
from typing import NamedTuple

from cells.home import DamagedFile, Home, Refusal, StorageError, digest, excerpt, load_settings, revive
from console.phone.allowance import Allowance
from console.phone.matters import Matter, Matters, Survey
from console.phone.notices import Notice, new_notices, were_all_listed, worth_keeping
from console.phone.ntfy import Message
from console.phone.wording import Button, Draft, draft_of, gist_of, with_others
from console.views.phone_link import Link, PhoneFile
from console.views.settings.phone import PhoneSettings

SOURCE = "the phone"
TOO_LATE = "Too late: it was settled before your tap arrived."
# The server holds a notice for 12 hours, so a phone that was off for longer would never get it.
RESENT_AFTER = 12 * 3600
WITHDRAWN = "withdrawn"


class Errand(NamedTuple):
    """What the server is yet to be told of a notice."""

    notice: Notice
    message: Message | None  # None withdraws it
    digest: str


class Outbox:
    def __init__(self, home: Home, link: Link):
        self._home, self._link = home, link
        self._file = PhoneFile(home)
        self._matters = Matters(home)
        self._survey = Survey({})
        self._drafts: dict[tuple[str, str], Draft] = {}
        stored = self._file.progress()
        try:
            self._notices = [revive(Notice, row, self._file.path) for row in stored.get("notices", ())]
            self.allowance = revive(Allowance, stored.get("allowance", {}), self._file.path)
        except (TypeError, AttributeError):
            raise DamagedFile(f"{self._file.path} is damaged: run celldeck phone off, then setup") from None
        self._stored: object = None

    @property
    def unread(self) -> list[str]:
        """Why some of what waits could not be read, at the last look."""
        return list(self._survey.unread.values())

    def knows(self, code: str) -> bool:
        return any(code in notice.codes.values() for notice in self._notices)

    def look(self, taps: list[str]) -> list[str]:
        """Act on the taps, and close what has been settled. Gives the taps that have to be tried again."""
        self._survey = self._matters.survey()
        postponed: list[str] = []
        for code in taps:
            # A later tap on the same notice must not overtake one that is postponed.
            is_behind = any(self._find(code)[0] is self._find(earlier)[0] for earlier in postponed)
            if is_behind or not self._tap(code):
                postponed.append(code)
        now = self._home.clock()
        for notice in self._notices:
            if not notice.closed and self._survey.is_settled(notice.subject):
                notice.closed = now
        self._notices = worth_keeping(self._notices, now)
        self._drafts = {key: draft for key, draft in self._drafts.items() if key[0] in self._survey.matters}
        self.store()
        return postponed

    def next_errand(self) -> Errand | None:
        """New notices first. Their codes are on the disk before this returns, so that no tap can be unknown."""
        after = load_settings(self._home, PhoneSettings).phone_after_seconds
        for matters in new_notices(self._notices, self._survey, after, self._home.clock()):
            self._notices.append(self._notice_of(matters))
        errands = [errand for errand in map(self._errand, self._notices) if errand]
        self.store()
        return min(errands, key=_urgency, default=None)

    def done(self, errand: Errand) -> None:
        errand.notice.told = errand.digest
        self.store()

    def store(self) -> None:
        progress = {"notices": list(map(asdict, self._notices)), "allowance": asdict(self.allowance)}
        if progress != self._stored:
            self._file.keep(self._link, **progress)
            self._stored = progress

    def _find(self, code: str) -> tuple[Notice | None, str]:
        """The notice that has this code, and the name of the code's button."""
        for notice in self._notices:
            for button, known in notice.codes.items():
                if code == known:
                    return notice, button
        return None, ""

    def _tap(self, code: str) -> bool:
        """False if it could not be decided either way just now."""
        notice, button = self._find(code)
        if notice is None:
            return True
        if not notice.closed and self._survey.is_unknown(notice.subject):
            return False
        try:
            notice.outcome = self._outcome(notice, button)
        except (StorageError, DamagedFile):
            return False
        notice.closed = notice.closed or self._home.clock()
        notice.codes = {}
        return True

    def _outcome(self, notice: Notice, name: str) -> str:
        matter = self._survey.matters.get(notice.subject)
        if notice.closed or matter is None:
            return TOO_LATE
        button = self._draft(matter).buttons.get(name)
        if button is None:
            return "Too late: that can now be chosen only at the desk."
        try:
            self._decide(matter, button)
        except (StorageError, DamagedFile):
            raise
        except Refusal as refusal:
            if self._matters.survey().is_settled(matter.key):
                return TOO_LATE
            return f"Not done: {excerpt(str(refusal), 200)}."
        del self._survey.matters[matter.key]
        return f"You chose: {button.label}"

    def _decide(self, matter: Matter, button: Button) -> None:
        waits = self._matters.waits
        if matter.wait.item:
            waits.answer(matter.wait, list(button.decision.answers[0]), SOURCE, reading="text")
        else:
            waits.decide(matter.wait, button.decision, SOURCE)

    def _notice_of(self, matters: list[Matter]) -> Notice:
        """A burst leads with the most urgent matter that offers a choice, so that a lone Deny holds up none."""
        with_buttons = [matter for matter in matters if self._draft(matter).buttons]
        with_a_choice = [matter for matter in with_buttons if len(self._draft(matter).buttons) > 1]
        subject = (with_a_choice or with_buttons or matters)[0]
        return Notice(
            sequence=secrets.token_hex(8),
            subject=subject.key,
            others=tuple(matter.key for matter in matters if matter is not subject),
            made=self._home.clock(),
            is_quiet=were_all_listed(matters, self._notices),
            title=self._draft(subject).title,
            gist=gist_of(subject.wait),
        )

    def _errand(self, notice: Notice) -> Errand | None:
        if notice.outcome:
            message = Message(notice.title, f"{notice.outcome}\n\n{notice.gist}", is_quiet=True)
            errand = Errand(notice, message, digest(notice.outcome))
        elif notice.closed:
            errand = Errand(notice, None, WITHDRAWN)
        elif notice.subject in self._survey.matters:
            errand = self._telling(notice)
        else:
            return None
        if errand.digest == notice.told:
            return None
        return errand

    def _telling(self, notice: Notice) -> Errand:
        matters = self._survey.matters
        others = [matters[key].wait for key in notice.others if key in matters]
        draft = with_others(self._draft(matters[notice.subject]), others)
        buttons = {notice.code_of(name): button.label for name, button in draft.buttons.items()}
        message = Message(draft.title, draft.text, buttons, is_quiet=notice.is_quiet or bool(notice.told))
        resendings = max(self._home.clock() - notice.made, 0) // RESENT_AFTER
        return Errand(notice, message, digest(repr((draft, int(resendings)))))

    def _draft(self, matter: Matter) -> Draft:
        key = (matter.key, matter.wait.why_not)
        if key not in self._drafts:
            self._drafts[key] = draft_of(matter.wait, self._link.allow)
        return self._drafts[key]


def _urgency(errand: Errand) -> int:
    """A new notice, then the outcome of a tap, then a withdrawal, and last a change to an open notice."""
    notice = errand.notice
    if notice.outcome:
        return 1
    if notice.closed:
        return 2
    if notice.told:
        return 3
    return 0
