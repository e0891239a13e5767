"""What every pane's view has in common."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import ClassVar, Generic, Literal, TypeVar

from cells.home import Disabled, Refusal
from console.views.actions import Action, Hint, actions_of
from console.views.face import Face
from console.views.guard import KeyGuard
from console.views.lines import Line, Span, plain_text
from console.views.rows import Rows
from console.views.workspace import Workspace

S = TypeVar("S")
K = TypeVar("K")

Part = Literal["heading", "rows", "summary", "detail", "choices"]


class View(Generic[S, K]):
    """A pane's rows, counts, details and actions. `S` is its snapshot, and `K` the key of a row.

    A worker runs `load`, which gives an immutable snapshot. Everything else runs on the UI thread and does
    no I/O: an action hands its work to `face.perform`.
    """

    NAME: ClassVar[str]  # for --only, and the first part of its actions' ids
    TITLE: ClassVar[str]
    ABOUT: ClassVar[str]  # a few lines for the help
    PARTS: ClassVar[Sequence[Part]] = ("rows", "detail")  # top to bottom
    FIT_ROWS: ClassVar[bool] = False  # the list takes only the lines that its rows need
    FOLLOWS_AGENTS: ClassVar[bool] = False  # it loads again whenever a live agent's state changes

    def __init__(self, workspace: Workspace, face: Face):
        self.workspace = workspace
        self.home = workspace.home
        self.face = face
        self.rows: Rows[K] = Rows(self.moved, self.is_selectable)
        self.guard = KeyGuard()
        self.snapshot: S | None = None
        self.problem: Refusal | None = None
        self.changed: set[Path | None] = set()  # what the running load is for; None stands for anything
        self.filter = ""

    # What a view fills in.

    def sources(self) -> Collection[Path]:
        """The files and folders whose change means loading again. Runs off the UI thread."""
        raise NotImplementedError

    def load(self) -> S:
        """Runs in a worker, never twice at once. A refusal shows above the last snapshot."""
        raise NotImplementedError

    def show(self, snapshot: S, previous: S | None) -> None:
        """Give `self.rows` its keys. After a change of filter, `previous` is the same snapshot."""
        raise NotImplementedError

    def row(self, key: K, width: int) -> Line:
        raise NotImplementedError

    def detail(self, key: K) -> Sequence[Line]:
        return ()

    def introduction(self) -> Sequence[Line]:
        """In the place of the detail while there are no rows: what will appear here, and how."""
        return ()

    def heading(self) -> Sequence[Line]:
        return ()

    def summary(self) -> Line:
        """One line of figures."""
        return ()

    def choices(self, width: int, most_lines: int) -> Sequence[Line]:
        """The answers on offer, right under the detail."""
        return ()

    def badge(self) -> str:
        """For the header: "2 waiting"."""
        return ""

    def alarm(self) -> str:
        """The part of the badge that needs the operator, for the window's title and a narrow tab."""
        return self.badge()

    def title_suffix(self) -> str:
        return ""

    def has_content(self) -> bool:
        """Whether the pane earns room on a wide screen. If not, it is one line until it is chosen."""
        return bool(self.rows.keys)

    def brief(self) -> str:
        """What that one line says after the pane's title."""
        return "nothing yet"

    def select_session(self, session: str) -> bool:
        """Select the session's row, for `face.jump`. False if it has none."""
        return False

    def session_in_sight(self) -> str:
        """The session that the selected row is about, for other panes to `accompany`."""
        return ""

    def accompany(self, session: str) -> None:
        """The active pane shows something of this session, or with "", of none."""

    def has_next_wait(self, is_active: bool) -> bool:
        """Whether `select_next_wait` has a row to go to. `is_active` says that the operator is here already."""
        return False

    def select_next_wait(self, is_active: bool) -> None:
        raise NotImplementedError

    def hint(self, action: Action) -> Hint | None:
        """How the footer shows an action that is on. None leaves it out."""
        if action.footer:
            return Hint(action.label, action.shown_key)
        return None

    def tick(self) -> None:
        """Called once a second. Rows, details and the summary are drawn again without it."""

    def moved(self, by_hand: bool) -> None:
        if by_hand:
            self.guard.resume()

    def is_selectable(self, key: K) -> bool:
        return True

    def identify(self, key: K) -> str:
        """A name for the row that is the same in the next console, under which its draft is kept."""
        return str(key)

    def empty_detail(self) -> Sequence[Line]:
        if self.filter:
            return [[Span("Nothing matches the filter.")]]
        return self.introduction()

    def copy_text(self) -> str:
        return plain_text(self.shown_detail())

    def is_paused(self, action: Action) -> bool:
        """Whether the action is off for a moment. The footer strikes it through."""
        return action.guarded and self.guard.paused

    # What a view calls.

    @property
    def loaded(self) -> S:
        """The snapshot, for code that runs only once there is one: rows, details, counts, a row's actions."""
        assert self.snapshot is not None
        return self.snapshot

    def matches(self, text: str) -> bool:
        """Whether the text holds every word of the filter."""
        folded = text.casefold()
        return all(word in folded for word in self.filter.casefold().split())

    def key_of(self, action_id: str, default: str = "") -> str:
        """The key to name in a hint, as the operator has set it. `default` is for an action of the pane's."""
        default = default or actions_of(type(self))[action_id].keys
        key = self.workspace.keymap.get(action_id, default).partition(",")[0].strip()
        if len(key) > 1:
            return key.title()
        return key

    def shorten(self, message: str) -> str:
        """The header names the home, so a message need only name the file within it."""
        return message.replace(f"{self.home.root}/", "")

    # What a face calls.

    def take(self, snapshot: S) -> None:
        previous = self.snapshot
        self.snapshot = snapshot
        self.problem = None
        self.show(snapshot, previous)

    def set_filter(self, text: str) -> None:
        self.filter = text.strip()
        if self.snapshot is not None:
            self.show(self.snapshot, self.snapshot)

    @property
    def is_off(self) -> bool:
        return isinstance(self.problem, Disabled)

    def shown_badge(self) -> str:
        if self.problem and not self.is_off:
            return f"{self.NAME} failing"
        if self.problem or self.snapshot is None:
            return ""
        return self.badge()

    def shown_brief(self) -> str:
        if self.problem:
            return f"✗ {self.shorten(str(self.problem))}"
        if self.snapshot is None:
            return ""
        return self.badge() or self.brief()

    def wants_room(self) -> bool:
        if self.problem or self.filter:
            return True
        return self.snapshot is None or self.has_content()

    def select_named(self, name: str) -> bool:
        """Select the row that `identify` gave this name."""
        for key in self.rows.keys:
            if self.is_selectable(key) and self.identify(key) == name:
                self.rows.select(key)
                return True
        return False

    def selected_name(self) -> str:
        if self.rows.selected is None:
            return ""
        return self.identify(self.rows.selected)

    def shown_alarm(self) -> str:
        if self.problem or self.snapshot is None:
            return self.shown_badge()
        return self.alarm()

    def shown_detail(self) -> Sequence[Line]:
        if self.snapshot is None:
            return ()
        if self.rows.selected is None:
            return self.empty_detail()
        return self.detail(self.rows.selected)

    def obstacle(self, action: Action, owner: object) -> str | None:
        """Why an action cannot be done now. The footer leaves it out, and its key says this."""
        if action.writes and self.home.read_only:
            return "This console is read-only."
        if action.writes and self.face.is_editing:
            return "Save or leave the draft first."
        if action.off:
            return action.off(owner, *action.arguments)
        return None

    def attempt(self, action: Action, owner: object) -> object:
        """Do an action of `owner`, which is this view or its pane, unless it is paused or off."""
        if self.is_paused(action):
            self.guard.pause()  # each key that is dropped starts the wait again
        else:
            reason = self.obstacle(action, owner)
            if not reason:
                return getattr(owner, action.method)(*action.arguments)
            self.face.flash(reason)
        if action.opens_text:
            self.guard.expect_text()
        return None
