import os

from cells.agent.terminals import Terminal
from tests.support import eventually
from tests.support.tmux import terminal


def test_an_agent_is_found_in_a_pane_that_opened_after_our_first_look(tmp_path):
    def held_by(process_in, pane):
        return Terminal.held_by(int(process_in.variable("pane_pid")), pane.socket, pane.variable("pane_id"))

    with terminal(["sleep", "600"]) as first:
        eventually(lambda: held_by(first, first))
        later = first.open(["sleep", "600"], tmp_path, {"PATH": os.environ["PATH"]})
        eventually(lambda: held_by(later, later))
        assert held_by(first, later) is None
