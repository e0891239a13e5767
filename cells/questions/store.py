"""The ledger on disk, beside a Nodecode that rewrites it from stale reads and takes no lock."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

from cells.home import Home, Refusal, StorageError
from cells.home.files import StoredFile
from cells.home.locks import locked
from cells.questions.intents import INTENT_SECONDS, LOCK, Intents, IntentsFile, is_recent
from cells.questions.items import Identity, Item
from cells.questions.ledger import Ledger, Step

T = TypeVar("T")

SURVIVAL_SECONDS = 1.0


class LedgerStore:
    """`is_nodecodes` says whether Nodecode hands a session's answers over."""

    def __init__(self, home: Home, is_nodecodes: Callable[[str], bool]):
        self.home = home
        self.path = home.root.joinpath("deferred-questions", "questions.json")
        self.intents = IntentsFile(home)
        self._file = StoredFile(home, self.path, LOCK, shared=True, private=True)
        self._is_nodecodes = is_nodecodes
        self._known: Ledger | None = None  # the last bytes that were read or written, parsed

    def read(self) -> Ledger:
        """The ledger with our intents in force.

        Writes only to repair it, to release held answers, or to let old intents go.
        """
        ledger = self.parse(self._file.read())
        if ledger.data is None:
            return ledger
        intents = self.intents.load()
        repaired = bool(intents.steps) and ledger.replay(intents.steps)
        if self.home.read_only:
            return ledger
        if repaired or ledger.can_release() or self._have_outlived(intents):
            with suppress(StorageError):  # the next reader tries again
                return self.change(lambda fresh: fresh)
        return ledger

    def change(self, decide: Callable[[Ledger], T]) -> T:
        """Let `decide` refuse, or put items, in a ledger that is read afresh under the lock."""
        with locked(self.home, LOCK):
            standing = self.intents.load()
            transaction = _Transaction(self, standing.steps, decide)
            result = self._file.update(transaction.apply)
            self.intents.save(Intents(transaction.steps_to_keep(), standing.beside_nodecode))
            return result

    def settle(self) -> None:
        """For a process about to exit: beside a Nodecode, wait until our steps have survived a second."""
        started = survived_since = time.monotonic()
        while self.intents.load().beside_nodecode and time.monotonic() - survived_since < SURVIVAL_SECONDS:
            if time.monotonic() - started > INTENT_SECONDS:
                return
            time.sleep(0.02)
            with suppress(Refusal):
                if self.parse(self._file.read()).replay(self.intents.load().steps):
                    self.change(lambda _: None)
                    survived_since = time.monotonic()

    def parse(self, data: bytes | None) -> Ledger:
        known = self._known
        if not known or known.data != data:
            known = Ledger(data, self.path, known)
            self._known = known
        return known.copy()

    def dump(self, ledger: Ledger) -> bytes:
        data = ledger.dump(self._is_nodecodes)
        self._known = ledger.copy()
        return data

    def _have_outlived(self, intents: Intents) -> bool:
        return intents.lasting and not any(is_recent(step, self.home.clock()) for step in intents.steps)


class _Transaction(Generic[T]):
    """One change. `apply` runs again for each version of the file that our swap displaces.

    Each time, the standing steps are replayed first. The decision is then made again, unless that version
    shows it already, because its writer had read our file.
    """

    def __init__(self, store: LedgerStore, standing: list[Step], decide: Callable[[Ledger], T]):
        self._store = store
        self._standing = standing
        self._decide = decide
        self._ours: list[Step] = []
        self._found: dict[Identity, Item] | None = None  # the items of the version before this one
        self._items: dict[Identity, Item] = {}
        self._result: T

    def apply(self, data: bytes | None) -> tuple[bytes | None, T]:
        now = self._store.home.clock()
        ledger = self._store.parse(data)
        if data is None:
            self._standing = []  # the ledger was removed, which no stale rewrite does
        repaired = ledger.replay(self._standing)
        if repaired:
            self._standing = [step._replace(at=now) for step in self._standing]
        self._adopt_advances(ledger, now)
        if not (self._ours and ledger.reflects(self._ours)):
            self._result = self._decide(ledger)
            self._ours = ledger.steps
        self._items = ledger.items
        if repaired or ledger.steps or ledger.can_release():
            return self._store.dump(ledger), self._result
        return None, self._result

    def steps_to_keep(self) -> list[Step]:
        """The recent steps, each with the id that its item has now."""
        now = self._store.home.clock()
        kept = []
        for step in (*self._standing, *self._ours):
            current = self._items.get(step.after.identity)
            if current and is_recent(step, now):
                kept.append(step._replace(after=step.after._replace(id=current.id)))
        return kept

    def _adopt_advances(self, ledger: Ledger, now: float) -> None:
        """The other writer may be rewriting from the file that we put over its change: keep that up too."""
        if self._found is not None:
            ours = {step.after.identity for step in self._ours}
            advances = ledger.advances_since(self._found, now)
            self._standing += [step for step in advances if step.after.identity not in ours]
        self._found = dict(ledger.items)
