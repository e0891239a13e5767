import json

import pytest

from cells.agent import Agents, Session, Waits
from cells.home import AgentRecord, DamagedFile, Timeline, revive
from cells.requests import Question, Requests, question_request


@pytest.mark.parametrize(
    "wrong",
    [
        {"id": ["s"]},
        {"pid": True},
        {"since": 10**400},
        {"notes": [1]},
        {"facts": []},
        {"facts": {"socket": 1}},
        {"todos": {"1": ["pending"]}},
        {"subagents": {"a": ["explore", "noon"]}},
    ],
    ids=str,
)
def test_a_member_of_the_wrong_type_is_refused_by_name(wrong):
    with pytest.raises(DamagedFile, match=f"s.json: {next(iter(wrong))} has the wrong type"):
        revive(AgentRecord, {"id": "s"} | wrong, "s.json")


def test_lists_become_tuples_and_null_is_the_default():
    members = {"id": "s", "since": 3, "title": None, "notes": ["a"], "subagents": {"a": ["explore", 1]}}
    wanted = AgentRecord("s", since=3.0, notes=("a",), subagents={"a": ("explore", 1.0)})
    assert revive(AgentRecord, members, "s.json") == wanted


def test_no_wrong_member_of_a_private_file_takes_the_board_down(home):
    session = Session("s", home)
    session.start()
    session.activity.list_request(question_request([Question("Which?", ("A", "B"))]))
    for path in [*Requests(home).path.iterdir(), *session.activity.records.path.iterdir()]:
        sound = json.loads(path.read_text())
        for name in sound.keys() - {"version"}:
            path.write_text(json.dumps(sound | {name: [[1]]}))
            assert Waits(home).of_agents() == []
            Agents(home).live()
        path.write_text(json.dumps(sound))


def test_a_moment_of_the_wrong_type_is_left_out(home):
    timeline = Timeline(home, "s")
    timeline.add("prompt", "Ship it")
    with timeline.path.open("a") as file:
        file.write('["noon", "prompt", "x"]\n[1, "prompt", ["x"]]\n')
    assert [moment.text for moment in timeline.latest(10)] == ["Ship it"]
