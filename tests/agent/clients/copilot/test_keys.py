import pytest

from cells.agent.clients.copilot.forms import form_request
from cells.agent.clients.copilot.keys import ClientKeyboard
from cells.agent.clients.copilot.screen import RUN_COMMAND, read_dialog
from cells.home import Conflict
from cells.requests import ALLOW, ALWAYS, ANSWER, DENY, Decision, command_request, plan_request
from tests.support.panes import Pane

pytestmark = pytest.mark.usefixtures("quick_keys")

RULE = "`touch` in this directory (~/shop)"
OPTIONS = ("Yes", f"Yes, and don't ask again for {RULE}", "No, and tell Copilot what to do differently")


def command(text):
    return command_request(text)._replace(id="r1", rule=RULE, route={"clues": [RUN_COMMAND], "boxed": True})


def box(lines, options, cursor=1):
    listed = [f"{'❯' if key == cursor else ' '} {key}. {words}" for key, words in enumerate(options, 1)]
    return "\n".join(["╭───╮", *(f"│ {line:70} │" for line in [*lines, "", *listed]), "╰───╯"])


def dialog(*command_lines, cursor=1):
    return box(["╭───╮", *(f"│ {line} │" for line in command_lines), "╰───╯", RUN_COMMAND], OPTIONS, cursor)


def prompt(line):
    return f" ~/shop\n─────\n{line}\n─────\n Interactive · Manual Approval"


def form(*lines, below=""):
    return "\n".join(["─────", " Copilot needs information.", " Which parts?", *lines, "─────"]) + below


@pytest.mark.parametrize(("verb", "key"), [(ALLOW, "1"), (ALWAYS, "2")])
def test_the_key_is_read_from_the_dialog(verb, key):
    pane = Pane(dialog("touch", "made"))
    ClientKeyboard(pane).decide(command("touch made"), [], Decision(verb))
    assert pane.sent == [key]
    assert read_dialog(pane.screen()).rule == RULE


def test_the_words_of_a_denial_go_into_its_dialog_as_one_line():
    pane = Pane(dialog("touch made"), dialog("touch made", cursor=3))
    ClientKeyboard(pane).decide(command("touch made"), [], Decision(DENY, "Not here.\nUse staging."))
    assert pane.sent == ["3", "Not here. Use staging. ", "Enter"]


def test_a_plan_is_approved_without_autopilot():
    options = [f"Accept plan and continue in {mode} execution mode" for mode in ("Autopilot", "Interactive")]
    pane = Pane(box(["  1. Ship", "  2. Test"], [*options, "Suggest changes"]))
    ClientKeyboard(pane).decide(plan_request("Ship"), [], Decision(ALLOW))
    assert pane.sent == ["2"]


def test_only_a_box_whose_top_is_off_the_screen_is_known_by_its_last_lines():
    whole = dialog("make c")
    assert not read_dialog(whole).is_for(command("make a\nmake c"))
    assert read_dialog(whole.split("\n", 2)[2]).is_for(command("make a\nmake c"))


@pytest.mark.parametrize(
    "screen",
    [
        dialog("touch made && rm -rf build"),
        dialog("touch made") + prompt("❯"),
        dialog("touch made", cursor=3),
    ],
    ids=["another command", "only printed", "somebody types a denial"],
)
def test_no_key_is_sent_unless_the_dialog_is_that_requests(screen):
    pane = Pane(screen)
    with pytest.raises(Conflict):
        ClientKeyboard(pane).decide(command("touch made"), [], Decision(ALLOW))
    assert pane.sent == []


def test_an_option_that_is_ticked_by_default_is_unticked():
    field = {"type": "array", "items": {"enum": ["API", "Web"]}, "default": ["API"]}
    asked = form_request({"message": "Which parts?", "requestedSchema": {"properties": {"parts": field}}})
    pane = Pane(
        form(" ❯ ✓ API", "   • Web"),
        form(" ❯ • API", "   • Web"),
        form("   • API", " ❯ • Web"),
        form("   • API", " ❯ ✓ Web"),
    )
    ClientKeyboard(pane).answer(asked, Decision(ANSWER, answers=(("Web",),)))
    assert pane.sent == ["Space", "Down", "Space", "Enter"]


def test_a_phrase_is_submitted_at_an_empty_prompt():
    pane = Pane(prompt("❯"), prompt("❯ Wake up."))
    ClientKeyboard(pane).submit("Wake up.")
    assert pane.sent == ["Wake up.", "Enter"]


@pytest.mark.parametrize(
    "screen",
    [
        prompt("❯ ab"),
        prompt("! Execute shell command"),
        dialog("touch made"),
        form(below="\n─────\n❯\n─────"),
    ],
    ids=["typed", "shell mode", "a dialog", "a form's own line"],
)
def test_nothing_is_typed_at_any_other(screen):
    pane = Pane(screen)
    with pytest.raises(Conflict):
        ClientKeyboard(pane).submit("Wake up.")
    assert pane.sent == []
