import pytest

from cells.agent.clients.claude import keys
from cells.home import Conflict
from cells.requests import ALLOW, ALWAYS, DENY, Decision, command_request

LINT = command_request("npm run lint")._replace(id="r1", agent="a", rule="Bash(npm run *)")


class Pane:
    def __init__(self, command=" │ npm run\n │  lint", first="Yes"):
        self.pressed = []
        self.lines = [
            "─" * 80,
            " Bash command · from the general-purpose agent",
            "╌" * 80,
            command,
            "╌" * 80,
            " Do you want to proceed?",
            f" ❯ 1. {first}",
            "   2. Yes, and don’t ask again for: npm run *",
            "   3. Yes, and switch to auto mode",
            "   4. No",
        ]

    def screen(self):
        return "\n".join(self.lines)

    def press(self, key):
        self.pressed.append(key)
        self.lines = []


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(keys, "SHOWS_WITHIN", 0)
    monkeypatch.setattr(keys, "TAKES_KEYS_AFTER", 0)


@pytest.mark.parametrize(("verb", "key"), [(ALLOW, "1"), (ALWAYS, "2"), (DENY, "4")])
def test_the_key_is_read_from_the_dialog(verb, key):
    pane = Pane()
    keys.press_for(pane, LINT, [], Decision(verb))
    assert pane.pressed == [key]


def test_a_key_that_was_dropped_is_not_called_a_decision():
    pane = Pane()
    pane.press = lambda key: None
    with pytest.raises(Conflict, match="still shows"):
        keys.press_for(pane, LINT, [], Decision(ALLOW))


def under_a_prompt():
    pane = Pane()
    pane.lines += ["─" * 80, "❯ ", "─" * 80, "? for shortcuts"]
    return pane


@pytest.mark.parametrize(
    ("pane", "others"),
    [
        (Pane("npm run lint && rm -rf build"), []),
        (Pane(first="Yes, and tell Claude what to do next"), []),
        (under_a_prompt(), []),
        (Pane(), [LINT._replace(id="r2", body="npm runlint")]),
    ],
    ids=["another command", "being amended", "only printed", "could be another's"],
)
def test_no_key_is_sent_unless_the_dialog_is_that_requests(pane, others):
    with pytest.raises(Conflict):
        keys.press_for(pane, LINT, others, Decision(ALLOW))
    assert pane.pressed == []
