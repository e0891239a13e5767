"""A capsule, a remembered line, and where each came from. No I/O."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from cells.home.errors import BadInput
from cells.home.text import clip, digest, duration

FIELD_CHARS = 4000
KEY_CHARS = 120
VALUE_CHARS = 400
ID_CHARS = 8
REQUIRED_FIELDS = ("goal", "done", "next")
FIELDS = (*REQUIRED_FIELDS, "blockers", "refuted")

# The states of a capsule in the home.
LOCAL = "local"  # sealed in local mode
SENT = "sent"  # the service has confirmed it
UNSENT = "unsent"  # sealed in hosted mode, and not confirmed
RECEIVED = "received"  # came from the service, and was not sealed in this home


class Origin(NamedTuple):
    """Who seals or resumes, and where. `worktree` is the top folder of the checkout."""

    project: str = ""
    branch: str = ""
    session: str = ""
    worktree: str = ""


class Capsule(NamedTuple):
    goal: str = ""
    done: str = ""
    next: str = ""
    blockers: str = ""
    refuted: str = ""

    def checked(self) -> "Capsule":
        texts = [
            within(text, name, FIELD_CHARS, required=name in REQUIRED_FIELDS)
            for name, text in self._asdict().items()
        ]
        return Capsule(*texts)

    def clipped(self, chars: int = FIELD_CHARS) -> "Capsule":
        return Capsule(*(clip(text, chars) for text in self))

    def filled(self) -> dict[str, str]:
        """The fields that say something, by name."""
        return {name: text for name, text in self._asdict().items() if text}

    def wire(self) -> dict[str, str]:
        return {"version": "1", **self.filled()}


@dataclass(frozen=True)
class Kept:
    """A capsule in the home. `rating` and `closes` say how an unsent one is to be sent again."""

    goal: str = ""
    done: str = ""
    next: str = ""
    blockers: str = ""
    refuted: str = ""
    project: str = ""
    branch: str = ""
    session: str = ""
    worktree: str = ""
    at: int = 0
    state: str = LOCAL
    error: str = ""
    closes: bool = False
    rating: int = 0

    @property
    def capsule(self) -> Capsule:
        return Capsule(self.goal, self.done, self.next, self.blockers, self.refuted)

    @property
    def origin(self) -> Origin:
        return Origin(self.project, self.branch, self.session, self.worktree)

    @cached_property
    def id(self) -> str:
        """The same words, sealed in the same place, are the same capsule."""
        return digest(ascii((self.project, self.branch, self.worktree, *self.capsule)))[:ID_CHARS]

    @property
    def place(self) -> str:
        """For a narrow column: `project/branch`."""
        return "/".join(filter(None, (self.project, self.branch)))

    def label(self, now: float) -> str:
        facts = (self.project, self.branch, self.session[:12], f"{duration(now - self.at)} ago")
        return " · ".join(filter(None, facts))


@dataclass(frozen=True)
class Remembered:
    """One line of working state."""

    key: str = ""
    value: str = ""
    project: str = ""
    branch: str = ""
    session: str = ""
    worktree: str = ""
    at: int = 0


def within(text: str, what: str, limit: int, *, required: bool = True) -> str:
    """The stripped text. The service would cut a longer one without a word, so we refuse it first."""
    text = text.strip()
    if required and not text:
        raise BadInput(f"{what} is empty: say something there")
    if len(text) > limit:
        raise BadInput(f"{what} has {len(text):,} characters, and the limit is {limit:,}: shorten it")
    return text
