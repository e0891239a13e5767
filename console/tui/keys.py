"""Bindings, each with an id under which `celldeck.keys` can remap it."""

from collections.abc import Iterable

from textual.binding import Binding, BindingType

from console.views.actions import Action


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
