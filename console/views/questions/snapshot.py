"""What the Questions pane draws, worked out off the UI thread."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

from cells.agent import BLOCKING, Wait, Waits, place_of
from cells.home import FAILED, FINISHED, AgentRecord, Disabled, Refusal, SessionIndex
from cells.questions import BadItem, Board, Identity, Item, Questions
from console.views.lines import Line
from console.views.questions.wording import body_of
from console.views.tags import tags_of
from console.views.workspace import Workspace

# A wait's id, an item of the ledger, or one that cannot be read.
Key = str | Identity | BadItem

LEAST_PLACE, MOST_PLACE = 6, 28


@dataclass(frozen=True)
class Snapshot:
    """The agents' waits and the ledger are read apart, so that trouble with the ledger hides no agent."""

    waits: dict[str, Wait] = field(default_factory=dict)  # most urgent first
    bodies: dict[str, Line] = field(default_factory=dict)
    live_places: dict[str, str] = field(default_factory=dict)  # by session, with a tag where two share one
    board: Board = field(default_factory=Board)
    items: dict[Identity, Item] = field(default_factory=dict)
    ledger_problem: Refusal | None = None
    sessions: SessionIndex = field(default_factory=SessionIndex)

    def of_kind(self, *kinds: str) -> list[Key]:
        return [wait.id for wait in self.waits.values() if wait.kind in kinds]

    @cached_property
    def pressing(self) -> list[Key]:
        """What needs an answer, most urgent first. A finished turn does not."""
        return [*self.of_kind(*BLOCKING, FAILED), *(item.identity for item in self.board.waiting)]

    @cached_property
    def waiting(self) -> list[Key]:
        return [*self.pressing, *self.of_kind(FINISHED)]

    def counts(self) -> dict[str, int]:
        kinds = Counter(wait.kind for wait in self.waits.values())
        return {
            "blocked": sum(kinds[kind] for kind in BLOCKING),
            "failed": kinds[FAILED],
            "waiting": len(self.board.waiting),
            "finished": kinds[FINISHED],
        }

    def place_of_wait(self, wait: Wait) -> str:
        return self.live_places.get(wait.session, wait.place)

    def mark_width(self) -> int:
        return len(str(max((item.id for item in self.items.values()), default=0))) + 2

    def place_width(self) -> int:
        places = [self.place_of_wait(wait) for wait in self.waits.values()]
        places += [place_of(session.name, session.branch) for session in self.sessions.values()]
        return min(max([LEAST_PLACE, *map(len, places)]), MOST_PLACE)

    def words_of(self, key: Key) -> str:
        """What the filter looks in."""
        if isinstance(key, BadItem):
            return str(key)
        if isinstance(key, str):
            wait = self.waits[key]
            return f"{wait.id} {wait.kind} {wait.project} {wait.branch} {wait.client} {wait.text}"
        item = self.items[key]
        asker = self.sessions[item.session]
        return f"#{item.id} {asker.label} {asker.branch} {item.session} {item.state} {item.question} {item.answer}"


def with_waits(snapshot: Snapshot, workspace: Workspace) -> Snapshot:
    with workspace.agents() as agents:
        waits = {wait.id: wait for wait in Waits(workspace.home, agents).of_agents()}
        records = agents.lookout.records.live()
    bodies = {}
    for name, wait in waits.items():
        if snapshot.waits.get(name) == wait:
            bodies[name] = snapshot.bodies[name]
        else:
            bodies[name] = body_of(wait)
    return replace(snapshot, waits=waits, bodies=bodies, live_places=_tagged_places(records))


def _tagged_places(records: list[AgentRecord]) -> dict[str, str]:
    places = {record.id: place_of(record.project or record.id[:12], record.branch) for record in records}
    tagged = {session: f"{places[session]} {tag}" for session, tag in tags_of(places).items()}
    return places | tagged


def with_ledger(snapshot: Snapshot, questions: Questions) -> Snapshot:
    """A ledger that cannot be read just now keeps its last rows."""
    try:
        board = questions.board()
    except Disabled as refusal:
        return replace(snapshot, board=Board(), items={}, ledger_problem=refusal)
    except Refusal as refusal:
        return replace(snapshot, ledger_problem=refusal)
    items = {item.identity: item for item in board.items}
    return replace(snapshot, board=board, items=items, ledger_problem=None)


def with_sessions(snapshot: Snapshot, workspace: Workspace) -> Snapshot:
    askers = {item.session for item in snapshot.items.values()}
    return replace(snapshot, sessions=workspace.sessions(askers))
