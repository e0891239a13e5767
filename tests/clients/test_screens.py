"""A client that is answered with keys: its dialogs are recognised as real models make them, also in a small pane."""

import pytest

from tests.clients.marks import only
from tests.clients.model import PATIENCE
from tests.clients.steps import Call
from tests.support import eventually

pytestmark = pytest.mark.clients

SHELL_TOOLS = {"qwen": "run_shell_command", "copilot": "bash"}
COMMANDS = [
    'echo "$(date +%Y) **é**" > one',
    "touch two && echo " + "a rather long line " * 12,
    "cat > three <<'END'\nfirst\n\n  1. second\nEND",
    "touch four\n" + "".join(f"echo line {number} >> four\n" for number in range(70)),
]


@only(*SHELL_TOOLS)
@pytest.mark.parametrize("size", [(130, 50), (80, 24)], ids=["large", "small"])
def test_commands_of_every_shape_and_an_edit_are_allowed_from_the_board(agent, rig, size):
    agent.terminal.tmux("resize-window", "-t", agent.terminal.pane, "-x", size[0], "-y", size[1])
    path = str(agent.project / "three")
    edits = {
        "qwen": [
            Call("read_file", {"file_path": path}),
            Call("edit", {"file_path": path, "old_string": "first", "new_string": "edited"}),
        ],
        "copilot": [Call("edit", {"path": path, "old_str": "first", "new_str": "edited"})],
    }
    calls = [
        Call(SHELL_TOOLS[agent.name], {"command": each, "description": "Make a file"}) for each in COMMANDS
    ]
    agent.prompt("Make files", *calls, *edits[agent.name])
    for name in ("one", "two", "three", "four", "Edit three"):
        (wait,) = rig.until(lambda: rig.board("permission"), lambda waits, name=name: name in str(waits))
        rig.celldeck("board", "allow", wait["id"])
    eventually(lambda: "edited" in (agent.project / "three").read_text(), PATIENCE)
