"""An action is declared once, on the method that does it.

The footer, the help, the palette, hints, the key settings and the key guard all come from that.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

F = TypeVar("F", bound=Callable[..., object])

# Given the action's owner, says why the action cannot be done now, or gives None.
Obstacle = Callable[..., str | None]

# In a key map, stands for an action whose keys the operator has all given to others.
NO_KEY = "(none)"


class Hint(NamedTuple):
    """How an action shows in the footer. With no `key`, its first key is named."""

    label: str
    key: str | None = None
    paused: bool = False


@dataclass(frozen=True)
class Action:
    id: str  # "pane.verb", under which `celldeck.keys` remaps it
    keys: str  # Textual's names, with commas: "e,enter"
    label: str  # for the footer; an action with none is left out of the help too
    help: str
    method: str
    arguments: tuple[Any, ...]
    off: Obstacle | None
    footer: bool
    writes: bool
    guarded: bool
    opens_text: bool
    shown_key: str | None


_BY_CLASS: dict[type, dict[str, Action]] = {}


def action(
    id: str,
    keys: str,
    label: str,
    help: str = "",
    *,
    arguments: tuple[Any, ...] = (),
    off: Obstacle | None = None,
    footer: bool = True,
    writes: bool = False,
    guarded: bool = False,
    opens_text: bool = False,
    shown_key: str | None = None,
) -> Callable[[F], F]:
    """Declare a method as an action. A method may carry several, which differ in their `arguments`.

    `off` is called with the same arguments as the method, and the method runs only if it gives None.
    `writes` turns the action off under --read-only and while a draft is open. `guarded` turns it off for a
    moment after the selection has moved by itself. `opens_text` says that the operator goes on to type, so
    if the action is off, that typing is dropped and does not run as commands.
    """

    def declare(method: F) -> F:
        declared = Action(
            id=id,
            keys=keys,
            label=label,
            help=help or label,
            method=method.__name__,
            arguments=arguments,
            off=off,
            footer=footer,
            writes=writes,
            guarded=guarded,
            opens_text=opens_text,
            shown_key=shown_key,
        )
        vars(method).setdefault("actions", []).insert(0, declared)
        return method

    return declare


def digits(id: str, label: str, help: str, **traits: Any) -> Callable[[F], F]:
    """Declare the keys 1 to 9 as the actions `id_1` to `id_9`. The method gets the number."""

    def declare(method: F) -> F:
        for number in range(9, 1, -1):
            action(f"{id}_{number}", str(number), "", arguments=(number,), footer=False, **traits)(method)
        return action(f"{id}_1", "1", label, help, arguments=(1,), shown_key="1-9", **traits)(method)

    return declare


def actions_of(owner: type) -> dict[str, Action]:
    """The actions of a class by id, in the order written, with its bases' first."""
    if owner in _BY_CLASS:
        return _BY_CLASS[owner]
    actions = {}
    for base in reversed(owner.__mro__):
        for member in vars(base).values():
            for declared in getattr(member, "__dict__", {}).get("actions", ()):
                actions[declared.id] = declared
    _BY_CLASS[owner] = actions
    return actions
