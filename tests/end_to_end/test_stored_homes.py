"""What a released version stored opens, whole, in this one. Never edit the fixture: add another."""

import shutil

from cells.agent.connect import connections
from cells.delx import Delx
from cells.fleet import Fleet
from cells.governor import Governor
from cells.home import Home
from cells.home.faults import recent_faults
from cells.home.sessions import Sessions
from cells.nachos import Memory
from cells.questions import Questions
from tests.support import FIXTURES


def test_a_home_of_format_1(tmp_path, clock):
    home = Home(shutil.copytree(FIXTURES / "home-v1", tmp_path / "home"), clock=clock)
    board, memory = Questions(home).board(), Memory(home)
    assert [(item.id, item.answer, item.is_note) for item in board.items] == [
        (2, "", False),
        (3, "No, Monday", True),
        (1, "Friday", False),
    ]
    assert board.follow_ups(board.items[2]) == [board.items[1]]
    assert (memory.recall("ports").body, memory.recall("ports").category) == (
        "8081\n```sh\n# check\n```",
        "project/shop",
    )
    assert [version.body for version in memory.history("ports")] == ["8080"]
    assert memory.last_prefetch().keys == ("ports",)
    assert Sessions(home).get("s-1").label == "shop · Check the ports"
    (state,) = Governor(home).stuck()
    assert "Bash(make): failed (exit 2): no rule" in Governor(home).packet(state)
    assert [line.event for line in Governor(home).report.last(5)] == ["tripped"]
    watch = Fleet(home).watch("mail")
    assert (watch.arguments, watch.seen, list(watch.backlog), len(watch.recent), watch.added) == (
        {"folder": "work"},
        2,
        ["m3"],
        1,
        True,
    )
    assert (Delx(home).shelf.last("shop").goal, Delx(home).shelf.lines("shop")) == ("Ship", {"ticket": "T-1"})
    assert [fault.message for fault in recent_faults(home)] == ["it broke"]
    assert [connection.client for connection in connections(home)] == ["gemini"]
    Questions(home).answer(2, "main")
    memory.put("Ports", "8082")
    assert len(memory.history("ports")) == 2
