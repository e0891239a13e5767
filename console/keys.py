"""Bindings, each with an id under which `celldeck.keys` can remap it."""

from textual.binding import Binding


def key(keys: str, id: str, label: str, help: str = "", *, show: bool = True, action: str = "") -> Binding:
    """Bind `keys` to the action that the id's last part names. `label` is for the footer.

    These are priority bindings, which Textual runs strictly in the order typed: in a quick "a1", the 1
    must reach the text box that the a opened. A focused text box still gets every printable key.
    """
    action = action or id.rpartition(".")[2]
    return Binding(keys, action, label, show=show, priority=True, tooltip=help or label, id=id)
