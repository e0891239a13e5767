import pytest

from cells.agent import Wait
from cells.requests import (
    Question,
    command_request,
    edit_request,
    plan_request,
    question_request,
    tool_request,
)
from console.phone.wording import draft_of, gist_of


def wait_on(request):
    return Wait("r1", request.kind, "s", "claude", "shop", "fix", request.text, (), 0, request=request)


def drafted(request, may_allow=True):
    draft = draft_of(wait_on(request), may_allow)
    return draft.text, [button.label for button in draft.buttons.values()]


def test_always_is_never_a_button():
    request = command_request("rm -rf build && npm test")._replace(rule="Bash(npm *)", folder="/code/shop")
    assert drafted(request) == (
        "Run:\nrm -rf build && npm test\nIn /code/shop\n\nThere are more options at the desk.",
        ["Allow once", "Deny"],
    )


def test_what_the_line_adds_to_the_command_is_shown():
    command = "echo one two three; " * 15
    request = command_request(command)
    request = request._replace(text=request.text.replace("Run", "Run outside the sandbox:"))
    assert drafted(request) == (f"Run outside the sandbox:\n{command}", ["Allow once", "Deny"])


@pytest.mark.parametrize(
    "asked",
    [
        command_request("deploy --token hunter2hunter2"),
        command_request("SOME_NAME=hunter2 make"),
        command_request("echo hello; " * 50),
        command_request("echo hello; " * 50_000),
        command_request("ls" + "\n" * 12 + "rm -rf data"),
        command_request("ls" + " " * 600 + "; rm -rf data"),
        command_request("ls\rrm -rf data"),
        command_request("ls \u202e atad"),
        command_request("ls\u200b -l"),
        edit_request("a.py", "+password = 'hunter2'"),
        edit_request("a.py", ""),
        tool_request("mcp__mail__send", {"text": "word " * 200}),
        tool_request("mcp__db__connect", {"password": "hunter2", "user": "ann"}),
    ],
    ids=range(13),
)
def test_what_is_not_shown_whole_can_only_be_denied(asked):
    text, buttons = drafted(asked)
    assert buttons == ["Deny"]
    assert "only at the desk" in text
    assert "hunter2" not in text + gist_of(wait_on(asked))


def test_to_approve_a_plan_is_to_allow():
    plan = plan_request("# Refunds\nAdd the route.")
    assert drafted(plan) == ("# Refunds\nAdd the route.", ["Approve", "Keep planning"])
    assert drafted(plan, may_allow=False)[1] == ["Keep planning"]


def test_the_first_three_options_are_buttons():
    text, buttons = drafted(question_request([Question("Which day?", ("Mon", "Tue", "Wed", "Thu"))]))
    assert buttons == ["Mon", "Tue", "Wed"]
    assert text == "Which day?\n\nThere are more options at the desk: these are 3 of 4."


def test_options_that_a_label_cannot_tell_apart_are_numbered_and_spelled_out():
    options = tuple(f"Run the whole migration right now on {place}" for place in ("staging", "production"))
    text, buttons = drafted(question_request([Question("Where?", options)]))
    assert [label[:5] for label in buttons] == ["1 Run", "2 Run"]
    assert text == f"Where?\n\n1 {options[0]}\n2 {options[1]}"


def test_a_question_and_its_options_are_masked():
    question = Question("Use password: hunter2?", ("token=hunter2", "No"), ("secret: hunter2", ""))
    assert "hunter2" not in str(drafted(question_request([question])))


@pytest.mark.parametrize("questions", [[Question("Name?")], [Question("A?", ("x",)), Question("B?", ("y",))]])
def test_what_one_tap_cannot_answer_has_no_buttons(questions):
    text, buttons = drafted(question_request(questions))
    assert (text.endswith("answer it at the desk."), buttons) == (True, [])
