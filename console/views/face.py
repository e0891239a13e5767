"""What a view may ask of whatever draws it. The console is one such face, and a test has a plain one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, Protocol, TypeVar

from cells.home import Refusal
from console.views.lines import Line

T = TypeVar("T")


@dataclass(frozen=True)
class Field:
    name: str
    label: str = ""
    value: str = ""
    multiline: bool = False
    placeholder: str = ""


class Editing(Protocol):
    """A draft that is open."""

    @property
    def values(self) -> dict[str, str]:
        """What has been typed, by field."""

    def save(
        self,
        work: Callable[[], T],
        done: Callable[[T], object] | None = None,
        refused: Callable[[Refusal], object] | None = None,
    ) -> None:
        """Run `work` off the UI thread and close. If it refuses, the draft stays and shows why."""

    def fill(self, values: Mapping[str, str]) -> None: ...

    def refuse(self, reason: str) -> None: ...

    def offer_note(self, send: "Callable[[Editing], object]") -> None:
        """Offer another way to send a draft that came too late."""


@dataclass(frozen=True)
class Draft:
    """Text for the operator to write. It opens in the pane, or in a dialog if it has a `title`."""

    heading: str
    fields: Sequence[Field]
    submit: Callable[[Editing], object]  # usually calls `save`
    enter_submits: bool = False
    focus: str = ""
    title: str = ""
    size: Literal["small", "medium", "large"] = "large"
    subject: str = ""  # tells it from other kept drafts, where the heading and first field do not
    opened: Callable[[Editing], object] | None = None


@dataclass(frozen=True)
class Menu(Generic[T]):
    """Values to pick one from. `describe` gives the whole text of the selected one."""

    title: str
    values: Sequence[T]
    draw: Callable[[T], Line]
    chosen: Callable[[T], object]
    describe: Callable[[T], str] = lambda value: ""
    numbered: bool = False


class Face(Protocol):
    """Call these on the UI thread. The face draws the view again after each action, load and callback."""

    @property
    def is_editing(self) -> bool:
        """Whether a draft is open in the pane."""

    @property
    def is_focused(self) -> bool: ...

    def reload(self) -> None: ...

    def perform(
        self,
        work: Callable[[], T],
        done: Callable[[T], object] | None = None,
        refused: Callable[[Refusal], object] | None = None,
        *,
        doing: str = "",
        quiet: bool = False,
    ) -> None:
        """Run a verb off the UI thread, then load again. Esc cancels work that is `Cancellable`."""

    def announce(self, work: Callable[[], str]) -> None:
        """Run `work` off the UI thread, and ring the bell with the notice that it gives, if any."""

    def flash(self, text: str) -> None:
        """Show a few words for a few seconds."""

    def complain(self, refusal: Refusal) -> None: ...

    def copy(self, text: str) -> None: ...

    def read(self, title: str, *paragraphs: str | Line) -> None: ...

    def confirm(self, question: str, title: str, agreed: Callable[[], object]) -> None:
        """Ask before something that cannot be undone."""

    def choose(self, menu: Menu[Any]) -> None: ...

    def edit(self, draft: Draft) -> None: ...

    def jump(self, pane: str, session: str, action: str = "") -> None:
        """Go to another pane, select that session's row there, and perhaps do one of its actions."""
