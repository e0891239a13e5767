from cells.agent import Session
from cells.agent.preallowed import note_preallowed
from cells.delx import Capsule, Delx, Origin
from console.views.delx.seal import seal_for_session
from console.views.delx.view import DelxView
from tests.support.desk import Desk

MAIN = Origin("shop", "main", "a", "/code/shop")


def seal(home, goal, origin=MAIN):
    return Delx(home, origin).keep(Capsule(goal, "Half", "The rest"))


def test_a_row_names_the_branch_and_its_detail_the_id(home):
    kept = seal(home, "Refunds")
    desk = Desk(DelxView, home)
    desk.go_to("Refunds")
    assert desk.rows[0].startswith("shop/main Refunds sealed ")
    assert f"id       {kept.id}" in desk.detail


def test_resume_reads_the_selected_capsule_though_it_is_not_the_latest(home):
    seal(home, "Earlier")
    seal(home, "Later")
    desk = Desk(DelxView, home)
    desk.go_to("Earlier")
    desk.do("delx.resume")
    assert "> goal: Earlier" in desk.reading


def test_handing_over_says_so_when_no_agent_is_running(home):
    seal(home, "Refunds")
    desk = Desk(DelxView, home)
    desk.go_to("Refunds")
    desk.do("delx.hand")
    assert (desk.menu, "No agent is running" in desk.flashed) == (None, True)


def test_sealing_for_a_session_leads_to_handing_it_to_another(home, tmp_path):
    first, second = (Session(name, home, folder=tmp_path / "shop") for name in ("first", "second"))
    first.prompt("Add refunds")
    second.start()
    desk = Desk(DelxView, home)
    seal_for_session(desk.view, "first")
    assert desk.draft.values["goal"] == "Add refunds"
    desk.submit(done="The model")
    assert [agent.id for agent in desk.menu.values] == ["second", "first"]
    desk.menu.chosen(desk.menu.values[0])
    assert "> done: The model" in second.answers()


def test_sending_is_allowed_only_after_a_question_that_names_the_host(home, service):
    note_preallowed(home)
    service.configure(home)
    desk = Desk(DelxView, home)
    desk.do("delx.allow")
    assert "127.0.0.1" in desk.question
    assert Delx(home).status().held
    desk.agree()
    assert "delx.allow" not in desk.offered
