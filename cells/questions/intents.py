"""Our latest changes to the ledger, kept beside it so that any of our processes can apply them again.

The invariant: the ledger as we read it is the file with the standing intents replayed on it. A change is
therefore safe while it stands here, even if Nodecode writes over it from a stale read, or the disk has no
room for the ledger. Any agent can write this file too, so a replay confirms nothing.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import Any, NamedTuple

from cells.home import Home, Refusal
from cells.home.documents import FORMAT_VERSION, Document
from cells.home.jsontext import dump_json
from cells.questions.items import read_item
from cells.questions.ledger import Step

LOCK = "questions"
INTENT_SECONDS = 10


class Intents(NamedTuple):
    """The steps that stand. Each lapses after ten seconds, unless a flag is set: then at the ledger's next write."""

    steps: list[Step]
    beside_nodecode: bool = False  # a Nodecode held the home when one was taken
    unwritten: bool = False  # the last ones may never have reached the ledger

    @property
    def lasting(self) -> bool:
        return self.beside_nodecode or self.unwritten


def is_recent(step: Step, now: float) -> bool:
    return step.at >= now - INTENT_SECONDS


class IntentsFile:
    def __init__(self, home: Home):
        self._home = home
        self.path = home.own("questions", "intents.json")
        self._document = Document(home, self.path, LOCK, durable=False)

    def load(self) -> Intents:
        """Those that still stand. A safety net must not stop the ledger, so a damaged file holds none."""
        try:
            members = self._document.load()
            intents = Intents([], bool(members.get("beside_nodecode")), bool(members.get("unwritten")))
            now = self._home.clock()
            for row in members.get("steps", ()):
                if row["at"] >= now - INTENT_SECONDS or intents.lasting:
                    intents.steps.append(_read_step(row))
        except (Refusal, KeyError, TypeError, ValueError):
            return Intents([])
        return intents

    def save(self, intents: Intents) -> None:
        """Never raises. If the steps cannot be kept, none are: older ones without the newest could undo it."""
        with suppress(Refusal):
            if intents.steps:
                with self.prepared(intents) as put_in_place:
                    put_in_place()
                return
        with suppress(Refusal):
            self._document.remove()

    def prepared(self, intents: Intents) -> AbstractContextManager[Callable[[], None]]:
        members = {
            "version": FORMAT_VERSION,
            "beside_nodecode": intents.beside_nodecode or self._home.nodecode_is_running(),
            "unwritten": intents.unwritten,
            "steps": [_step_members(step) for step in intents.steps],
        }
        return self._document.prepared(dump_json(members) + b"\n")


def _read_step(row: dict[str, Any]) -> Step:
    before = None
    if row["before"]:
        before = read_item(row["before"])
    return Step(row["at"], before, read_item(row["after"]))


def _step_members(step: Step) -> dict[str, Any]:
    before = None
    if step.before:
        before = step.before.members()
    return {"at": step.at, "before": before, "after": step.after.members()}
