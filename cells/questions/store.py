"""The ledger on disk, beside a Nodecode that rewrites it from stale reads and takes no lock.

Our recent steps stand in celldeck/questions/intents.json, and a read applies again any that has gone.
They lapse after ten seconds, or, if a Nodecode held the home, at the first read after that.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

from cells.home import Home, Refusal, StorageError
from cells.home.documents import Document, Members
from cells.home.files import StoredFile
from cells.home.locks import locked
from cells.questions.items import Identity, Item, read_item
from cells.questions.ledger import Ledger, Step

T = TypeVar("T")

LOCK = "questions"
INTENT_SECONDS = 10
SURVIVAL_SECONDS = 1.0


class LedgerStore:
    def __init__(self, home: Home):
        self.home = home
        self.path = home.root / "deferred-questions" / "questions.json"
        self.file = StoredFile(home, self.path, LOCK, shared=True, private=True)
        self._intents = Document(home, home.own("questions", "intents.json"), LOCK)
        self.known: Ledger | None = None  # the last bytes that were read or written, parsed

    def read(self) -> Ledger:
        """The ledger with our intents in force. Writes only to repair it, or to let old intents go."""
        ledger = self.parse(self.file.read())
        steps, beside_nodecode = self._load_intents()
        if ledger.data is None or not steps:
            return ledger
        outlived = beside_nodecode and self.home.clock() - steps[-1].at > INTENT_SECONDS
        if (ledger.replay(steps) or outlived) and not self.home.read_only:
            with suppress(StorageError):  # the next reader tries again
                return self.change(lambda fresh: fresh)
        return ledger

    def change(self, decide: Callable[[Ledger], T]) -> T:
        """Let `decide` refuse, or put items, in a ledger that is read afresh under the lock."""
        with locked(self.home, LOCK):
            steps, beside_nodecode = self._load_intents()
            transaction = _Transaction(self, steps, decide)
            result = self.file.update(transaction.apply)
            self._save_intents(transaction.intents(), beside_nodecode)
            return result

    def settle(self) -> None:
        """For a process about to exit: beside a Nodecode, wait until our steps have survived a second."""
        started = survived_since = time.monotonic()
        while self._load_intents()[1] and time.monotonic() - survived_since < SURVIVAL_SECONDS:
            if time.monotonic() - started > INTENT_SECONDS:
                return
            time.sleep(0.02)
            with suppress(Refusal):
                if self.parse(self.file.read()).replay(self._load_intents()[0]):
                    self.change(lambda _: None)
                    survived_since = time.monotonic()

    def parse(self, data: bytes | None) -> Ledger:
        known = self.known
        if not known or known.data != data:
            self.known = known = Ledger(data, self.path, known)
        return known.copy()

    def _load_intents(self) -> tuple[list[Step], bool]:
        """The steps still to be kept up, and whether a Nodecode held the home when one was taken."""
        try:
            members = self._intents.load()
            beside_nodecode = bool(members.get("beside_nodecode"))
            oldest = 0 if beside_nodecode else self.home.clock() - INTENT_SECONDS
            steps = [
                Step(step["at"], step["before"] and read_item(step["before"]), read_item(step["after"]))
                for step in members.get("steps", ())
                if step["at"] >= oldest
            ]
        except (Refusal, KeyError, TypeError, ValueError):
            return [], False  # a safety net must not stop the ledger
        return steps, beside_nodecode

    def _save_intents(self, steps: list[Step], beside_nodecode: bool) -> None:
        def store(members: Members) -> None:
            members["beside_nodecode"] = beside_nodecode or self.home.nodecode_is_running()
            members["steps"] = [
                {
                    "at": step.at,
                    "before": step.before and step.before.members(),
                    "after": step.after.members(),
                }
                for step in steps
            ]

        with suppress(Refusal):
            if steps:
                return self._intents.edit(store)
        # Older steps without the newest could undo it.
        with suppress(Refusal):
            self._intents.remove()


class _Transaction(Generic[T]):
    """One change. `apply` runs again for each version of the file that our swap displaces."""

    def __init__(self, store: LedgerStore, steps: list[Step], decide: Callable[[Ledger], T]):
        self._store = store
        self._earlier = steps
        self._decide = decide
        self._decided: tuple[list[Step], T] | None = None
        self._found: dict[Identity, Item] | None = None
        self._ledger: Ledger | None = None

    def apply(self, data: bytes | None) -> tuple[bytes | None, T]:
        now = self._store.home.clock()
        self._ledger = ledger = self._store.parse(data)
        if data is None:
            self._earlier = []  # the ledger was removed, which no stale rewrite does
        if repaired := ledger.replay(self._earlier):
            self._earlier = [step._replace(at=now) for step in self._earlier]
        ours = self._decided[0] if self._decided else []
        if self._found is not None:
            # The other writer may be rewriting from the file that we put over its change: keep that up too.
            mine = {step.after.identity for step in ours}
            advances = ledger.advances_since(self._found, now)
            self._earlier += [step for step in advances if step.after.identity not in mine]
        self._found = dict(ledger.items)
        if not (self._decided and ours and ledger.reflects(ours)):
            result = self._decide(ledger)
            self._decided = ledger.steps, result
        if not (repaired or ledger.steps):
            return None, self._decided[1]
        data = ledger.dump()
        self._store.known = ledger.copy()
        return data, self._decided[1]

    def intents(self) -> list[Step]:
        assert self._ledger
        assert self._decided
        oldest = self._store.home.clock() - INTENT_SECONDS
        items = self._ledger.items
        return [
            step._replace(after=step.after._replace(id=items[step.after.identity].id))
            for step in (*self._earlier, *self._decided[0])
            if step.at >= oldest and step.after.identity in items
        ]
