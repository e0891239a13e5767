import pytest

from cells.agent.clients.gemini.keys import ClientKeyboard as Keyboard
from cells.home import Conflict
from cells.requests import ALLOW, ALWAYS, DENY, Decision, command_request
from tests.support.panes import Pane

pytestmark = pytest.mark.usefixtures("quick_keys")

TOUCH = command_request("touch a.txt")._replace(id="r1", route={"always": "Allow for this session"})
EMPTY_PROMPT = " >   Type your message or @path/to/file"


def dialog(*command_lines):
    inner = [f"│ │ {line:40} │ │" for line in command_lines]
    options = ["│ ● 1. Allow once │", "│   2. Allow for this session │", "│   3. No, suggest changes (esc) │"]
    return "\n".join(["╭───╮", "│ ╭───╮ │", *inner, "│ ╰───╯ │", *options, "╰───╯"])


@pytest.mark.parametrize(("verb", "key"), [(ALLOW, "1"), (ALWAYS, "2"), (DENY, "3")])
def test_the_key_is_read_from_the_dialog(verb, key):
    pane = Pane(dialog("touch", "a.txt"))
    Keyboard(pane).decide(TOUCH, [], Decision(verb))
    assert pane.sent == [key]


def test_a_long_command_is_known_by_its_last_lines():
    pane = Pane(dialog("... first 2 lines hidden (Ctrl+O to show) ...", "make c"))
    Keyboard(pane).decide(command_request("make a\nmake b\nmake c"), [], Decision(ALLOW))
    assert pane.sent == ["1"]


@pytest.mark.parametrize(
    ("screen", "others"),
    [
        (dialog("touch a.txt && rm -rf build"), []),
        (dialog("touch a.txt") + f"\n{EMPTY_PROMPT}", []),
        (EMPTY_PROMPT, []),
        (dialog("touch a.txt"), [TOUCH._replace(id="r2", body="touch a .txt")]),
    ],
    ids=["another command", "only printed", "answered already", "could be another's"],
)
def test_no_key_is_sent_unless_the_dialog_is_that_requests(screen, others):
    pane = Pane(screen)
    with pytest.raises(Conflict):
        Keyboard(pane).decide(TOUCH, others, Decision(ALLOW))
    assert pane.sent == []


def test_a_phrase_is_submitted_at_an_empty_prompt():
    pane = Pane(EMPTY_PROMPT, " > Wake up.")
    Keyboard(pane).submit("Wake up.")
    assert pane.sent == ["Wake up.", "Enter"]


@pytest.mark.parametrize("screen", [" > and then", " > Type your message", " ! ", dialog("touch a.txt")])
def test_nothing_is_typed_unless_the_prompt_is_empty(screen):
    pane = Pane(screen)
    with pytest.raises(Conflict):
        Keyboard(pane).submit("Wake up.")
    assert pane.sent == []


def test_enter_is_not_sent_when_a_dialog_comes_up_after_the_paste():
    pane = Pane(EMPTY_PROMPT, dialog("rm -rf build"))
    with pytest.raises(Conflict):
        Keyboard(pane).submit("Wake up.")
    assert "Enter" not in pane.sent
