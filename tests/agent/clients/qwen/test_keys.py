import pytest

from cells.agent.clients.qwen.dialogs import request_of
from cells.agent.clients.qwen.keys import ClientKeyboard
from cells.agent.clients.qwen.screen import read_dialog
from cells.home import Conflict
from cells.requests import ALLOW, ALWAYS, ANSWER, DENY, Decision, Question, command_request, question_request
from tests.support.panes import Pane

pytestmark = pytest.mark.usefixtures("quick_keys")

TOUCH = command_request("touch made")._replace(id="r1", rule="run 'touch *' commands in this project")
WAITING = "\n  ⠏ Waiting for user confirmation...\n"


def dialog(*command_lines, below=WAITING):
    lines = [
        "  > Make a file",
        "",
        f"  ? Shell {command_lines[0]} ←",
        *(f"    {line}" for line in command_lines[1:]),
        "",
        *(f"     {line}        █" for line in command_lines),
        "",
        "   Allow execution of: 'touch'?",
        "",
        "   › 1. Yes, allow once",
        "     2. Always allow run 'touch *' commands in this project",
        "     3. Always allow run 'touch *' commands for this user",
        "     4. No, suggest changes (esc)",
        "",
        "  ? Shell touch second",
    ]
    return "\n".join(lines) + below


def prompt(line):
    return f"\n  ─────\n  {line}\n  ───── ⏸ Ask permissions ──\n  ➜ shop"


def question(*lines):
    return (
        "\n".join(["  ? AskUserQuestion Ask user 1 question ←", "", "   Which parts?", "", *lines]) + WAITING
    )


EMPTY = prompt(">   Type your message or @path/to/file")


@pytest.mark.parametrize(("verb", "key"), [(ALLOW, "1"), (ALWAYS, "2"), (DENY, "4")])
def test_the_key_is_read_from_the_dialog(verb, key):
    pane = Pane(dialog("touch", "made"))
    ClientKeyboard(pane).decide(TOUCH, [], Decision(verb))
    assert pane.sent == [key]


def test_the_rule_is_read_from_the_dialog():
    assert read_dialog(dialog("touch made")).rule == TOUCH.rule


def test_a_command_with_a_blank_line_is_known_whole_and_not_by_a_part():
    shown = read_dialog(dialog("rm -rf build", "", "touch made"))
    assert shown.is_for(command_request("rm -rf build\n\ntouch made"))
    assert not shown.is_for(TOUCH)


def test_a_command_whose_last_line_is_indented_is_known():
    assert read_dialog(dialog("touch", "  made")).is_for(TOUCH)


def test_its_warning_is_no_part_of_the_command():
    shown = read_dialog(dialog("echo $(date)", "⚠ Contains command substitution"))
    assert shown.is_for(command_request("echo $(date)"))


def test_a_long_command_is_known_by_its_first_lines():
    shown = read_dialog(dialog("make a", "... last 2 lines hidden ..."))
    assert shown.is_for(command_request("make a\nmake b\nmake c"))
    assert not shown.is_for(command_request("make b\nmake a\nmake c"))


@pytest.mark.parametrize(
    ("screen", "asked"),
    [
        (dialog("touch made && rm -rf build"), TOUCH),
        (dialog("touch made", below=EMPTY), TOUCH),
        (dialog("touch first"), command_request("touch second")),
        (dialog("touch made"), request_of("write_file", {"file_path": "made", "content": ""}, "/shop")),
        (dialog("curl web_fetch a"), request_of("web_fetch", {"url": "http://a"}, "/shop")),
    ],
    ids=["another command", "only printed", "behind it", "an edit", "another tool"],
)
def test_no_key_is_sent_unless_the_dialog_is_that_requests(screen, asked):
    pane = Pane(screen)
    with pytest.raises(Conflict):
        ClientKeyboard(pane).decide(asked, [], Decision(ALLOW))
    assert pane.sent == []


@pytest.mark.parametrize(
    "screen", [EMPTY, prompt("\x1b[38;5;183m> \x1b[4m\x1b[39mr\x1b[0m\x1b[38;5;145m\x1b[49mun the tests")]
)
def test_a_phrase_is_submitted_at_a_prompt_that_is_empty_or_only_suggests(screen):
    pane = Pane(screen, prompt("> Wake up. \u200b"))
    ClientKeyboard(pane).submit("Wake up.")
    assert pane.sent == ["Wake up.", "Enter"]


@pytest.mark.parametrize(
    "screen",
    [
        prompt("\x1b[38;5;183m> \x1b[39mab\x1b[4m \u200b"),
        prompt("\x1b[38;5;183m> \x1b[4m\x1b[39ma\x1b[0m\x1b[39m\x1b[49mb"),
        prompt("!   Type your message"),
        dialog("touch made"),
    ],
    ids=["typed", "typed, with the cursor at its start", "shell mode", "a dialog"],
)
def test_nothing_is_typed_at_any_other(screen):
    pane = Pane(screen)
    with pytest.raises(Conflict):
        ClientKeyboard(pane).submit("Wake up.")
    assert pane.sent == []


def test_a_question_that_somebody_has_begun_to_answer_is_left_to_them():
    pane = Pane(question("   ❯ [✓] 1. API", "     [ ] 2. Web", "     [ ] 3. Type something..."))
    asked = question_request([Question("Which parts?", ("API", "Web"), several=True)])
    with pytest.raises(Conflict, match="begun"):
        ClientKeyboard(pane).answer(asked, Decision(ANSWER, answers=(("Web",),)))
    assert pane.sent == []
