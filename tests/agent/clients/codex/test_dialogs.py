import pytest

from cells.agent.clients.codex import dialogs
from cells.requests import ALLOW, ALWAYS, DENY, Decision
from tests.support.codex_daemon import recorded


def request(name, **changes):
    message = recorded(name)
    return dialogs.request_of(message["method"], message["params"] | changes, [], "/shop")


def result(name, decision):
    message = recorded(name)
    return dialogs.result_of(message["method"], message["params"], decision)


def edit(*changes):
    return dialogs.request_of(dialogs.FILE_CHANGE, {}, list(changes), "/shop")


@pytest.mark.parametrize("command", ["./bash -lc ls", "/bin/bash -lc ls extra", "/bin/bash -lc 'open"])
def test_only_the_systems_own_shell_is_left_out_of_a_command(command):
    assert request("command-approval", command=command).body == command


def test_always_is_offered_only_if_codex_offers_it():
    assert not request("command-approval", availableDecisions=["accept", "cancel"]).rule


def test_what_else_a_yes_would_grant_is_shown():
    assert "example.org" in request("command-approval", networkApprovalContext={"host": "example.org"}).body


def test_an_edit_of_several_files_shows_a_move_and_a_deletion():
    moved = {"path": "/shop/a", "kind": {"type": "update", "move_path": "/shop/b"}, "diff": "@@\n-x\n+y\n"}
    shown = edit(moved, {"path": "/shop/c", "kind": {"type": "delete"}, "diff": "gone\n"})
    assert shown.text == "Edit a (and 1 more)"
    assert "--- /shop/a\n+++ /shop/b\n" in shown.body
    assert shown.body.endswith("--- /shop/c\n+++ /dev/null\n@@ -1 +0,0 @@\n-gone")


def test_an_edit_whose_changes_are_unknown_cannot_be_allowed():
    assert not edit().answerable


def test_a_secret_is_left_to_the_terminal():
    assert not request("user-input", questions=[{"question": "Token?", "isSecret": True}]).answerable


def test_a_servers_own_form_is_left_to_the_terminal():
    assert not request("mcp-approval", _meta=None).answerable


def test_a_declined_question_gets_the_operators_words():
    assert result("user-input", Decision(DENY, "You choose"))["answers"]["day"] == {
        "answers": ("You choose",)
    }


def test_a_tool_is_remembered_only_for_always():
    assert request("mcp-approval").rule == "the tool mcp__deck__ping"
    assert result("mcp-approval", Decision(ALLOW)) == {"action": "accept", "content": {}}
    assert result("mcp-approval", Decision(ALWAYS))["_meta"] == {"persist": "always"}
    assert result("mcp-approval", Decision(DENY)) == {"action": "decline"}
