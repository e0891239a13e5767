"""The agents' waits in the Questions pane."""

import json
import shutil
from dataclasses import replace

import pytest

from cells.agent import Waits
from cells.questions import Questions
from cells.requests import Requests
from console.views import guard
from console.views.agents.view import AgentsView
from console.views.questions.view import QuestionsView
from tests.support import configure
from tests.support.agents import fake_agent
from tests.support.desk import Desk

WITH_RULE = "claude/PermissionRequest.bash-rule"
QUESTIONS = "claude/PermissionRequest.ask-user-question"
PLAN = "claude/PermissionRequest.exit-plan-mode"


@pytest.fixture
def desk(sample, monkeypatch):
    """An empty board, whose guard lasts until the test ends it."""
    monkeypatch.setattr(guard, "PAUSE_SECONDS", 60)
    shutil.rmtree(sample.root / "deferred-questions")
    return Desk(QuestionsView, sample)


@pytest.fixture
def other(sample):
    with fake_agent(sample, "other", cwd="/code/api") as fake:
        yield fake


def asked(desk, agent, *name, **changes):
    """Gives a function that waits for the decision that the agent gets."""
    _, reply = agent.ask(*name, **changes)
    desk.reload()
    return lambda: reply()["hookSpecificOutput"]["decision"]


def press(desk, *verbs):
    """As someone who has waited for the guard."""
    for verb in verbs:
        desk.view.guard.resume()
        desk.do(f"questions.{verb}")


def finish(desk, agent, message="All done."):
    agent.send("claude/Stop", last_assistant_message=message)
    desk.reload()


def test_a_permission_shows_the_command_the_folder_the_reason_and_the_rule(agent, desk):
    asked(desk, agent, WITH_RULE)
    desk.view.guard.resume()
    assert desk.detail.splitlines() == [
        "Bash, in /home/dev/shop · claude",
        "Its reason: Do it",
        "$ npm run lint",
        "1 Allow once    2 Always: Bash(npm run *)    3 Deny    a Deny and say why",
    ]


@pytest.mark.parametrize(
    ("verb", "behavior", "adds_rule"),
    [("option_1", "allow", False), ("option_2", "allow", True), ("option_3", "deny", False)],
)
def test_the_three_keys_of_a_permission(agent, desk, verb, behavior, adds_rule):
    decision = asked(desk, agent, WITH_RULE)
    press(desk, verb)
    assert (decision()["behavior"], "updatedPermissions" in decision()) == (behavior, adds_rule)


def test_without_a_rule_2_says_why_and_3_still_denies(agent, desk):
    decision = asked(desk, agent, WITH_RULE, permission_suggestions=[])
    press(desk, "option_2")
    assert "no rule" in desk.flashed
    press(desk, "option_3")
    assert decision()["behavior"] == "deny"


def test_a_long_rule_is_shown_whole(agent, desk):
    rules = [{"toolName": "Bash", "ruleContent": f"{'x' * 200} end"}]
    asked(desk, agent, permission_suggestions=[{"type": "addRules", "behavior": "allow", "rules": rules}])
    assert f"Bash({'x' * 200} end)" in desk.detail


def test_the_words_of_a_denial_reach_the_agent(agent, desk):
    decision = asked(desk, agent)
    press(desk, "write")
    desk.submit(text="Use staging")
    assert decision()["message"].endswith("Use staging")


def test_words_that_came_too_late_can_go_as_a_message(agent, desk, sample):
    asked(desk, agent)
    press(desk, "write")
    agent.send("claude/UserPromptSubmit")
    desk.submit(text="Use staging")
    assert desk.draft.refusal
    desk.draft.send_as_note(desk.draft)
    assert [item.answer for item in Questions(sample).due("s")] == ["Use staging"]


def test_a_row_marks_the_line_ends_of_a_command(agent, desk):
    asked(desk, agent, tool_input={"command": "echo hi\n\nrm -rf build"})
    assert "echo hi ⏎ rm -rf build" in desk.rows[0]


def test_an_edit_is_a_diff_that_names_its_file_once(agent, desk):
    edit = {"file_path": "/code/a.py", "old_string": "old", "new_string": "new"}
    asked(desk, agent, "claude/PermissionRequest.edit", tool_input=edit)
    assert "/code/a.py\n@@ -1 +1 @@\n-old\n+new\n" in desk.detail
    assert desk.detail.count("/code/a.py") == 1


def test_several_questions_with_several_choices_and_free_text_go_together(agent, desk):
    decision = asked(desk, agent, QUESTIONS)
    press(desk, "option_1", "take_back", "option_2", "option_1", "option_2")
    assert "[x] Web" in desk.detail
    press(desk, "choose", "write")
    desk.submit(text="Alder")
    assert list(decision()["updatedInput"]["answers"].values()) == ["Monday", "API, Web", "Alder"]


def test_a_held_digit_answers_one_of_the_questions(agent, desk):
    asked(desk, agent, QUESTIONS)
    press(desk, "option_1")
    desk.do("questions.option_1")
    assert "[ ] API" in desk.detail


def test_enter_on_a_question_opens_its_options(agent, desk):
    asked(desk, agent, QUESTIONS)
    press(desk, "choose")
    desk.menu.chosen(desk.menu.values[1])
    assert "✓ Day Monday" in desk.detail


@pytest.mark.parametrize(("verb", "behavior"), [("option_1", "allow"), ("option_3", "deny")])
def test_a_plan_is_approved_and_refused_with_the_keys_of_a_permission(agent, desk, verb, behavior):
    decision = asked(desk, agent, PLAN, tool_input={"plan": "# Ship\n1. Run `make` on **all** of **/*.py"})
    assert "\nShip\n1. Run make on all of **/*.py" in desk.detail
    press(desk, verb)
    assert decision()["behavior"] == behavior


def test_a_finished_turn_takes_a_reply(agent, desk, sample):
    finish(desk, agent, "It is in.\n\nShall I open the PR?")
    assert "Shall I open the PR?" in desk.rows[0]
    assert "It is in." in desk.detail
    press(desk, "write")
    desk.submit(text="Yes")
    assert [item.answer for item in Questions(sample).due("s")] == ["Yes"]
    assert desk.view.badge() == ""


def test_a_dismissed_turn_goes_and_its_agent_is_told_nothing(agent, desk, sample):
    finish(desk, agent)
    press(desk, "cancel")
    assert (desk.rows, list(Questions(sample).due("s"))) == ([], [])
    assert "celldeck connect" not in desk.detail


def test_the_order_the_counts_and_the_alarm(agent, other, desk, sample):
    with fake_agent(sample, "broken") as broken:
        finish(desk, other)
        Questions(sample).ask("Later?", session="cli")
        broken.send("claude/StopFailure")
        asked(desk, agent)
        assert [row[0] for row in desk.rows] == ["!", "✗", "#", "✓"]
    assert desk.view.badge() == "1 blocked · 1 failed · 1 waiting · 1 finished"
    assert desk.view.alarm() == "1 blocked · 1 failed · 1 waiting"


def test_the_bell_rings_once_for_a_blocked_agent_and_not_for_a_finished_turn(agent, other, desk):
    finish(desk, other)
    asked(desk, agent, WITH_RULE)
    desk.reload()
    assert desk.notices == ["shop needs you: Run npm run lint"]


def test_the_bell_rings_for_a_finished_turn_when_asked_to(other, desk, sample):
    configure(sample, {"celldeck": {"announce_finished": True}})
    finish(desk, other)
    assert desk.notices == ["api has finished: All done."]


def test_a_key_does_not_hit_a_wait_that_has_just_arrived(agent, desk, sample):
    asked(desk, agent)
    desk.do("questions.option_1")
    assert len(Waits(sample).of_agents()) == 1
    assert "· Allow once" in desk.detail


def test_a_held_key_allows_one_of_two(agent, other, desk, sample):
    decision = asked(desk, agent)
    asked(desk, other)
    press(desk, "option_1")
    decision()
    desk.reload()
    desk.do("questions.option_1")
    assert len(Waits(sample).of_agents()) == 1


def test_a_permission_never_takes_the_selection_from_a_row_that_takes_digits(agent, desk, sample):
    Questions(sample).ask("Which day?", session="cli", options=["Friday"])
    desk.reload()
    asked(desk, agent)
    press(desk, "option_1")
    assert Questions(sample).get(1).answer == "Friday"
    assert desk.view.badge() == "1 blocked"


def test_a_permission_takes_the_selection_from_a_turn_that_was_not_chosen(agent, other, desk):
    other.send("claude/StopFailure")
    desk.reload()
    asked(desk, agent)
    assert (desk.view.session_in_sight(), desk.view.guard.paused) == ("s", True)


def test_a_turn_that_is_being_read_keeps_the_selection_until_next(agent, other, desk):
    finish(desk, other)
    desk.go_to("All done.")
    asked(desk, agent)
    assert desk.view.session_in_sight() == "other"
    desk.view.select_next_wait(True)
    assert desk.view.session_in_sight() == "s"


def test_a_request_that_changed_since_it_was_shown_is_not_decided(agent, desk, sample):
    wait, _ = agent.ask()
    desk.reload()
    Requests(sample).revise(wait.request._replace(body="rm -rf build"))
    press(desk, "option_1")
    assert "has changed" in desk.complaint
    assert "rm -rf build" in desk.detail


def test_a_change_that_does_not_show_does_not_pause_the_keys(agent, desk, sample):
    wait, _ = agent.ask()
    desk.reload()
    desk.view.guard.resume()
    Requests(sample).revise(wait.request._replace(route={"shown": True}))
    desk.reload()
    assert not desk.view.guard.paused


def test_what_cannot_be_answered_says_why_and_leads_to_its_terminal(agent, desk, sample):
    wait, _ = agent.ask()
    Requests(sample).revise(wait.request._replace(why_not="it is not in tmux"))
    desk.reload()
    assert "it is not in tmux" in desk.detail
    press(desk, "option_1")
    assert "it is not in tmux" in desk.flashed
    press(desk, "visit")
    assert desk.clipboard.endswith("claude --resume s")


def test_a_killed_agents_wait_goes(agent, desk):
    asked(desk, agent)
    agent.kill()
    desk.reload()
    assert desk.rows == []


def test_a_damaged_ledger_hides_no_agent(agent, desk, sample):
    Questions(sample).path.parent.mkdir(exist_ok=True)
    Questions(sample).path.write_text("{")
    decision = asked(desk, agent)
    assert desk.view.alarm() == "1 blocked · questions failing"
    press(desk, "option_1")
    assert decision() == {"behavior": "allow"}


def test_two_agents_of_one_project_are_told_apart(desk, sample):
    with fake_agent(sample, "0199-aaaa") as one, fake_agent(sample, "0199-bbbb") as two:
        finish(desk, one)
        finish(desk, two)
    assert ("#aaaa" in desk.rows[0], "#bbbb" in desk.rows[1]) == (True, True)


def test_an_answer_that_no_process_of_ours_wrote_is_marked_and_can_be_confirmed(desk, sample):
    questions = Questions(sample)
    questions.answer(questions.ask("Which day?", session="s").id, "Friday")
    questions.path.write_text(questions.path.read_text().replace(json.dumps("Friday"), json.dumps("Never")))
    desk.reload()
    assert "unconfirmed" in desk.rows[0]
    press(desk, "confirm")
    assert "unconfirmed" not in desk.rows[0]


def test_a_read_only_console_decides_nothing_but_reads_the_whole_request(agent, sample):
    agent.ask()
    desk = Desk(QuestionsView, replace(sample, read_only=True))
    assert set(desk.offered) <= {"questions.choose", "questions.visit"}
    desk.do("questions.choose")
    assert "$ " in desk.reading


def test_the_agents_pane_shows_the_agent_whose_wait_is_in_sight(agent, other, desk, sample):
    asked(desk, agent)
    finish(desk, other)
    beside = Desk(AgentsView, sample)
    beside.is_focused = False
    desk.go_to("All done.")
    beside.view.accompany(desk.view.session_in_sight())
    assert "All done." in beside.detail
