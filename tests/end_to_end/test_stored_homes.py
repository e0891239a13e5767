"""What a released version stored opens, whole, in this one. Never edit the fixture: add another."""

import json
import re
import shutil
from fnmatch import fnmatch
from pathlib import Path

import pytest

from cells.agent import Agents
from cells.agent.connect import connections
from cells.agent.connect.receipts import Receipts
from cells.agent.told import Told
from cells.delx import Delx
from cells.fleet import Fleet
from cells.governor import Governor
from cells.home import Home
from cells.home.faults import recent_faults
from cells.home.sessions import Sessions
from cells.home.text import digest
from cells.nachos import Memory
from cells.questions import Questions
from cells.requests import Requests
from console.views.drafts import KeptDrafts
from console.views.memory.notes import open_sources
from console.views.phone_link import PhoneFile
from tests.support import FIXTURES, Clock
from tests.support.capsules import last_capsule, remembered
from tests.support.connected import write

STORED = FIXTURES / "stored-0.2.0"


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
    assert (last_capsule(Delx(home), "shop").goal, remembered(Delx(home), "shop")) == (
        "Ship",
        {"ticket": "T-1"},
    )
    assert [fault.message for fault in recent_faults(home)] == ["it broke"]
    assert [connection.client for connection in connections(home)] == ["gemini"]
    Questions(home).answer(2, "main")
    memory.put("Ports", "8082")
    assert len(memory.history("ports")) == 2


@pytest.fixture
def stored(scratch_user, monkeypatch):
    """The files of 0.2.0 in their places, just after they were written. The processes on record are gone."""
    user = scratch_user.resolve()
    (fault,) = json.loads((STORED / "home/celldeck/faults.json").read_text())["faults"]
    home = Home(user / ".nodecode", clock=Clock(fault["at"] + 1))
    places = {"home": home.root, "private": home.private(), "user": user}
    history = f"outside-{digest(str(user / 'shop/AGENTS.md'))}"
    for path in filter(Path.is_file, STORED.rglob("*")):
        place, name = str(path.relative_to(STORED)).split("/", 1)
        text = path.read_text().replace("@USER@", str(user))
        text = re.sub(r'"(pid|holder|process)":\d+', r'"\1":0', text)  # another process may have that id now
        write(places[place], re.sub(r"outside-\w+", history, name), text)
    monkeypatch.chdir(user / "shop")
    return home


def test_the_questions_of_0_2_0(stored):
    items = Questions(stored).board().items
    assert [(item.id, item.answer, item.confirmed) for item in items] == [
        (2, "", False),
        (3, "No, Monday", True),
        (1, "Friday", True),
    ]
    drafts = KeptDrafts(stored)
    drafts.load()
    assert [draft.text for draft in drafts.known.values()] == ["Use ma"]


def test_the_memory_of_0_2_0(stored):
    memory = Memory(stored)
    assert memory.recall("ports").body == "The gateway listens on 8081."
    assert [version.body for version in memory.history("ports")] == ["The gateway listens on 8080."]
    assert memory.last_prefetch().keys == ("ports",)
    assert len(Told(stored, "s-1").fingerprints()) == 1
    sources = open_sources(stored)
    assert [(source.path.name, source.shared) for source in sources.all()] == [("AGENTS.md", True)]
    assert [version.body for version in sources.file("AGENTS.md").history()] == ["Tag first."]


def test_the_agents_of_0_2_0(stored):
    (request,) = Requests(stored).all()
    assert (request.session, request.body) == ("s-1", "touch a.txt")
    agents = Agents(stored)
    agent, timeline = agents.detail("s-1")
    assert (agent.record.prompt, agent.place) == ("Check the gateway ports", "shop")
    assert [moment.kind for moment in timeline][-3:] == ["asked", "prompt", "started"]
    assert "s-0" in [agent.id for agent in agents.ended()]
    (state,) = Governor(stored).stuck()
    assert "Bash(make docs): failed: no theme" in Governor(stored).packet(state)
    assert [line.event for line in Governor(stored).report.last(5)] == ["tripped"]
    assert [target.client for target in Receipts(stored).targets()] == ["gemini"]
    assert [fault.message for fault in recent_faults(stored)] == ["it broke"]


def test_the_watches_the_capsules_and_the_phone_of_0_2_0(stored):
    watch = Fleet(stored).watch("mail")
    assert (watch.arguments, watch.seen, list(watch.backlog)) == ({"folder": "work"}, 2, ["m9"])
    inbox = Fleet(stored).watch("inbox")
    assert (inbox.added, inbox.unconfirmed) == (True, "")
    assert (watch.pin.source, watch.definition.url) == ("claude:mail", inbox.server)
    delx = Delx(stored)
    assert (last_capsule(delx, "shop").goal, remembered(delx, "shop")) == ("Ship", {"ticket": "T-1"})
    assert (delx.status().is_registered, delx.status().held) == (True, False)
    phone = PhoneFile(stored)
    assert phone.link().allow
    assert "shop is stuck" in [notice["title"] for notice in phone.progress()["notices"]]


def test_doctor_finds_nothing_damaged_in_0_2_0(stored, cli):
    findings = json.loads(cli(stored, "doctor", "--json").stdout)
    assert [finding for finding in findings if finding["level"] == "fail"] == []


def test_the_formats_page_names_every_stored_file():
    page = (FIXTURES.parent.parent / "docs/formats.md").read_text()
    patterns = [re.sub("[A-Z]{2,}", "*", name) for name in re.findall(r"`([^` ]+)`", page)]
    patterns += [f"{pattern}*" for pattern in patterns if pattern.endswith("/") and pattern != "celldeck/"]
    for place in ("home", "private"):
        for path in filter(Path.is_file, (STORED / place).rglob("*")):
            name = str(path.relative_to(STORED / place))
            assert path.name == "lock" or any(
                fnmatch(name, pattern) for pattern in patterns if pattern != "*"
            ), name


@pytest.mark.parametrize("damage", [{"kind": "new"}, {"holder": "7"}, {"created": None}, {"version": 2}])
def test_a_request_that_cannot_be_read_leaves_the_rest_of_the_board(stored, cli, damage):
    (path,) = stored.private("requests").iterdir()
    path.write_text(json.dumps(json.loads(path.read_text()) | damage))
    assert [wait["text"] for wait in json.loads(cli(stored, "board", "--json").stdout)] == ["Which branch?"]
