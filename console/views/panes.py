"""The list of panes. Each is the class `VIEW` of `console.views.NAME.view`, and its place gives its F key."""

from typing import Literal, NamedTuple


class Spot(NamedTuple):
    """Where a pane stands on a wide screen. A column is stacked by `share` of its height, largest on top."""

    column: Literal["left", "right"]
    share: int


PANES = {
    "questions": Spot("left", share=7),
    "memory": Spot("right", share=5),
    "governor": Spot("left", share=4),
    "fleet": Spot("left", share=3),
    "delx": Spot("right", share=4),
    "agents": Spot("right", share=9),
}
