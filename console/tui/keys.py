"""Bindings, each with an id under which `celldeck.keys` can remap it."""

from collections.abc import Iterable

from textual.binding import Binding, BindingType
from textual.keys import format_key

from console.views.actions import NO_KEY as NO_KEY
from console.views.actions import Action

KEY_NAMES = {"enter": "Enter", "pageup": "PgUp", "pagedown": "PgDn"}


def key(keys: str, id: str, label: str, help: str = "", *, show: bool = True, action: str = "") -> Binding:
    """Bind `keys` to the action that the id's last part names. `label` is for the footer.

    These are priority bindings, which Textual runs strictly in the order typed: in a quick "a1", the 1
    must reach the text box that the a opened. A focused text box still gets every printable key.
    """
    action = action or id.rpartition(".")[2]
    return Binding(keys, action, label, show=show, priority=True, tooltip=help or label, id=id)


def bindings(actions: Iterable[Action]) -> list[BindingType]:
    """A pane's bindings. Each runs `Pane.action_act`, which checks the action before it does it."""
    return [
        Binding(
            action.keys,
            f"act({action.id!r})",
            action.label,
            show=action.footer,
            key_display=action.shown_key,
            priority=True,
            tooltip=action.help,
            id=action.id,
        )
        for action in actions
    ]


def split_keys(keys: str) -> list[str]:
    return [key.strip() for key in keys.split(",") if key.strip()]


def key_name(binding: Binding) -> str:
    """The binding's keys as people write them: "e Enter"."""
    return " ".join(map(name_of_key, split_keys(binding.key)))


def name_of_key(key: str) -> str:
    name = KEY_NAMES.get(key) or format_key(key)
    if len(name) > 1 and name.islower():
        return name.title()
    return name
