import json

import pytest

from cells.questions import Questions


def decision(reply):
    return reply()["hookSpecificOutput"]["decision"]


def test_list_has_the_documented_members_most_urgent_first(cli, sample, agent):
    agent.ask()
    waits = json.loads(cli(sample, "board", "list", "--json").stdout)
    assert [wait["kind"] for wait in waits] == ["permission", "deferred", "deferred", "deferred"]
    assert " ".join(waits[0]) == "id kind session client project branch text options created answerable"


def test_show_has_the_whole_command_the_rule_and_no_control_character(cli, sample, agent):
    wait, _ = agent.ask("claude/PermissionRequest.bash-rule", tool_input={"command": "echo \x1b[2J\nmake"})
    shown = cli(sample, "board", "show", wait.id).stdout
    assert "echo ␛[2J\nmake" in shown
    assert "--always   # adds Bash(npm run *)" in shown


@pytest.mark.parametrize(
    ("words", "expected"),
    [(["allow"], '"allow"'), (["allow", "--always"], "npm run *"), (["deny", "-m", "Not now"], "Not now")],
)
def test_a_decision_reaches_the_agent_and_counts_once(cli, sample, agent, words, expected):
    wait, reply = agent.ask("claude/PermissionRequest.bash-rule")
    assert cli(sample, "board", *words, wait.id).exit_code == 0
    assert expected in json.dumps(decision(reply))
    assert cli(sample, "board", *words, wait.id).exit_code == 1


def test_answer_takes_one_text_for_each_question(cli, sample, agent):
    wait, reply = agent.ask("claude/PermissionRequest.ask-user-question")
    assert "asks 3 questions" in cli(sample, "board", "answer", wait.id, "1").stderr
    cli(sample, "board", "answer", wait.id, "2", "1,2", "Alder")
    assert list(decision(reply)["updatedInput"]["answers"].values()) == ["Monday", "API, Web", "Alder"]


def test_a_damaged_ledger_hides_no_blocked_agent(cli, sample, agent):
    Questions(sample).path.write_text("{")
    assert cli(sample, "board").exit_code == 1
    wait, _ = agent.ask()
    listed = cli(sample, "board")
    assert (wait.id in listed.stdout, "questions.json" in listed.stderr) == (True, True)


def test_status_counts_a_blocked_agent_and_not_a_finished_turn(cli, sample, agent):
    before = cli(sample, "status").stdout
    agent.send("claude/Stop")
    assert cli(sample, "status").stdout == before
    agent.ask()
    assert cli(sample, "status").stdout == f"1 blocked · {before}"
