import pytest

from cells.agent import Agents, Session, draft_for, hand_over
from cells.delx import Capsule, Delx, Origin
from cells.home import Conflict


@pytest.fixture
def first(home, tmp_path):
    session = Session("first", home, folder=tmp_path / "shop")
    session.prompt("Add refunds to the checkout")
    session.tool_result("Bash", {"command": "make"}, "Error: no rule", True, 2)
    return session


def test_the_draft_has_the_goal_the_last_prompt_and_the_dead_ends(home, first):
    first.prompt("Use the staging account, password: hunter2hunter2")
    origin, draft = draft_for(home, "fir")
    assert (origin.project, origin.session) == ("shop", "first")
    assert "Use the staging account" in draft.next
    assert "Bash(make): failed" in draft.refuted
    assert "hunter2" not in "".join(draft.checked())


def test_a_handed_capsule_reaches_only_the_session_that_takes_it(home, first, tmp_path):
    second = Session("second", home, folder=tmp_path / "docs")
    second.start()
    kept = Delx(home, Origin("shop")).keep(Capsule("Refunds", "The model", "The form"))
    hand_over(home, kept, "second")
    assert first.answers() == ""
    assert "> next: The form" in second.answers()


def test_a_session_that_has_ended_is_handed_nothing(home, first):
    first.end()
    kept = Delx(home).keep(Capsule("Refunds", "The model", "The form"))
    with pytest.raises(Conflict, match="has ended"):
        hand_over(home, kept, "first")
    assert first.answers() == ""


def test_the_error_that_ended_a_turn_is_a_blocker_and_not_the_last_message(agent):
    home = agent.home
    agent.send("claude/UserPromptSubmit", prompt="Add refunds")
    agent.send("claude/StopFailure", error="rate_limit", last_assistant_message="API Error: 429")
    _, draft = draft_for(home, "s")
    assert "Its turn failed: " in draft.blockers
    assert (draft.goal, draft.done) == ("Add refunds", "not stated")


def test_the_last_message_is_what_is_done_and_the_timeline_shows_the_capsule(agent):
    home = agent.home
    agent.send("claude/UserPromptSubmit", prompt="Add refunds")
    agent.send("claude/Stop", last_assistant_message="The model is written.")
    origin, draft = draft_for(home, "s")
    kept = Delx(home, origin).keep(draft)
    assert kept.done == "Its last message: The model is written."
    assert Agents(home).detail("s").timeline[0].text == f"capsule {kept.id} sealed: Add refunds"
