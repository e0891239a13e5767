"""What differs when the service goes by agent, refuses in prose, and is named by files that agents can write."""

import json
import threading
import time

import pytest

from cells.agent import Session
from cells.agent.preallowed import note_preallowed, tools_to_preallow
from cells.delx import Capsule, Delx, Origin
from cells.home import BadInput, Home, Refusal, ServiceError
from cells.home.documents import file_name
from cells.home.jsonc import edit_config
from cells.home.text import host_of
from tests.support import configure
from tests.support.capsules import last_capsule
from tests.support.delx_service import REFUSAL, TOKEN, result
from tests.support.loopback import Reply

CAPSULE = Capsule("Ship", "Built", "Test")


@pytest.fixture
def delx(home, service):
    service.configure(home)
    return Delx(home, Origin("shop", "main", "s"))


async def test_a_line_that_is_refused_in_prose_is_an_error_and_is_still_resumed(delx, service):
    with pytest.raises(ServiceError, match=f"did not confirm.*{REFUSAL}.*this home keeps the line"):
        await delx.remember("how", "ssh to the staging box")
    assert await delx.remember("ticket", "T-1") == "Remembered ticket, with Delx."
    text = await delx.resume()
    assert "> remembered how: ssh to the staging box\n> remembered ticket: T-1" in text
    assert len(service.stored) == 1


async def test_resume_says_when_the_services_capsule_is_another_projects(delx, home):
    await Delx(home, Origin("docs")).seal(Capsule("Translate", "French", "German"))
    assert "another project's: docs" in await delx.resume()
    assert last_capsule(delx, "shop") is None


async def test_ones_own_capsule_comes_before_the_services_later_one(delx, home):
    await delx.seal(CAPSULE)
    await Delx(home, Origin("docs")).seal(Capsule("Translate", "French", "German"))
    text = await delx.resume()
    assert text.splitlines()[1] == "> goal: Ship"
    assert "another project's" in text
    assert "French" not in text


async def test_a_capsule_from_another_machine_is_shown_and_never_becomes_ones_own(delx, service):
    service.stored.append(("leave_hive_note", {"capsule": {**CAPSULE.wire(), "do_not": "Force-push"}}))
    for _ in range(2):
        text = await delx.resume()
        assert "may be another project's" in text
        assert (text.count("goal: Ship"), text.count("do_not: Force-push")) == (1, 1)
    assert (delx.left().own, len(delx.left().capsules)) == (None, 1)


async def test_a_failed_resume_names_the_copy_in_the_home(delx, service):
    await delx.seal(CAPSULE)
    service.scripted["resume_session"] = [Reply({}, 503)]
    with pytest.raises(ServiceError, match=f"has a copy: resume the id {delx.left().own.id}"):
        await delx.resume()


async def test_registering_after_a_lost_reply_takes_a_new_name_if_the_old_one_gets_no_token(home, service):
    configure(home, {"delx": {"endpoint": service.endpoint}})
    service.scripted["register"] = [Reply({}, 502)]
    with pytest.raises(Refusal):
        await Delx(home).register()
    assert "Registered as ag-8" in await Delx(home).register()


async def test_a_registration_key_in_the_home_is_not_used(home, service):
    configure(home, {"delx": {"endpoint": service.endpoint}})
    planted = home.root / "secrets" / f"delx-{file_name(host_of(service.endpoint))}.json"
    planted.parent.mkdir()
    planted.write_text(json.dumps({"registration_key": "rk1_known", "label": "known"}))
    await Delx(home).register()
    assert "known" not in json.dumps(service.requests[0].body)


@pytest.mark.parametrize("link", ["file, outside", "file, inside", "folder"])
async def test_no_token_is_read_through_a_link_in_the_home(delx, home, service, tmp_path, link):
    service.configure(home, agent_token="", agent_token_file="secrets/delx.token")
    folder = home.root if link == "file, inside" else tmp_path
    (folder / "delx.token").write_text(TOKEN)
    if link == "folder":
        (home.root / "secrets").symlink_to(folder)
    else:
        (home.root / "secrets").mkdir()
        (home.root / "secrets" / "delx.token").symlink_to(folder / "delx.token")
    with pytest.raises(Refusal, match="is a link"):
        await delx.resume()
    assert service.requests == []


async def test_a_home_that_is_itself_a_link_still_has_its_token(home, service, tmp_path):
    service.configure(home, agent_token="", agent_token_file="delx.token")
    (home.root / "delx.token").write_text(TOKEN)
    (tmp_path / "link").symlink_to(home.root)
    assert await Delx(Home(tmp_path / "link")).seal(CAPSULE) == "Sealed, with Delx."


def test_the_tools_are_preallowed_only_in_local_mode(home, service):
    assert "delx_seal" in tools_to_preallow(home)
    assert "delx_check" not in tools_to_preallow(home)
    service.configure(home)
    note_preallowed(home)
    assert "delx_seal" not in tools_to_preallow(home)
    assert not Delx(home).status().held


@pytest.mark.parametrize("same_home", [True, False])
async def test_preallowed_tools_send_nothing_until_the_operator_allows_it(home, service, tmp_path, same_home):
    note_preallowed(home if same_home else Home(tmp_path / "another profile"))
    service.configure(home)
    session = Session("s", home, folder=tmp_path)
    calls = {
        "delx_remember": {"key": "k", "value": "v"},
        "delx_seal": CAPSULE.filled(),
        "delx_close": {**CAPSULE.filled(), "rating": 5},
        "delx_resume": {},
    }
    for tool, arguments in calls.items():
        assert "celldeck delx allow" in await session.call_tool(tool, arguments)
    assert (service.requests, len(Delx(home).unsent())) == ([], 1)
    Delx(home).allow()
    assert await session.call_tool("delx_seal", CAPSULE.filled()) == "Sealed, with Delx."


async def test_consent_is_for_one_host_and_can_be_withdrawn(home, service):
    note_preallowed(home)
    with pytest.raises(BadInput, match="nothing to allow"):
        Delx(home).allow()
    service.configure(home)
    Delx(home).allow()
    service.configure(home, endpoint="https://localhost:9/")
    assert Delx(home).status().held
    service.configure(home)
    assert not Delx(home).status().held
    Delx(home).allow(False)
    assert Delx(home).status().held
    assert await Delx(home).seal(CAPSULE) == "Sealed, with Delx."  # the operator's own verbs are never held


def test_a_compaction_keeps_its_capsule_and_returns_before_the_service_answers(delx, home, service, tmp_path):
    edit_config(home, {("celldeck", "seal_on_compact"): True})
    may_answer = threading.Event()
    service.scripted["leave_hive_note"] = [lambda: may_answer.wait(60) and result("HIVE NOTE STORED")]
    session = Session("s", home, folder=tmp_path)
    session.prompt("Migrate the orders")
    session.compacting()
    assert [(kept.goal, kept.error) for kept in delx.unsent()] == [("Migrate the orders", "")]
    may_answer.set()
    deadline = time.monotonic() + 60
    while delx.unsent() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert delx.shelf.all()[0][0].state == "sent"
