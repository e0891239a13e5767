from cells.questions import Questions
from console.tui.keymap.fitting import clashes, fitted
from console.tui.keys import NO_KEY
from tests.support import configure
from tests.support.pilot import press, running


def test_a_newer_default_gives_way_to_the_operators_key():
    keymap = {"questions.cancel": "b"}
    assert (fitted(keymap), list(clashes(keymap))) == ({**keymap, "deck.next_wait": NO_KEY}, [])


def test_two_of_the_operators_keys_still_clash():
    assert list(clashes({"questions.cancel": "b", "deck.next_wait": "b"}))


async def test_the_operators_keys_do_what_they_chose(sample):
    configure(sample, {"celldeck": {"keys": {"questions.cancel": "b", "questions.write": "i,f6"}}})
    async with running(sample) as pilot:
        await press(pilot, "b", "down", "f6")
        assert Questions(sample).get(3).state == "cancelled"
        assert pilot.app.deck.active.editor
