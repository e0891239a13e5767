from cells.nachos import Memory
from console.tui.deck import screen
from console.views.face import Menu
from console.views.lines import Span
from tests.support import configure
from tests.support.agents import trip
from tests.support.pilot import press, running, screen_text, settle, shows, until


def with_room(pilot):
    return [pane.view.NAME for pane in pilot.app.deck.panes if pane.display]


async def test_an_empty_pane_is_one_line_until_it_is_chosen(home):
    async with running(home) as pilot:
        assert with_room(pilot) == ["questions"]
        await press(pilot, "f4")
        assert with_room(pilot) == ["fleet"]
        await pilot.click("#shelf", offset=(6, 0))
        await settle(pilot)
        assert with_room(pilot) == ["questions"]


async def test_new_data_takes_room_only_once_the_keys_are_still(home, monkeypatch):
    monkeypatch.setattr(screen, "STILL_SECONDS", 600)
    async with running(home) as pilot:
        await press(pilot, "j")
        Memory(home).put("Ports", "Use 8080.")
        await until(pilot, lambda: pilot.app.deck.find("memory").wants_room)
        await settle(pilot)
        assert with_room(pilot) == ["questions"]
        monkeypatch.setattr(screen, "STILL_SECONDS", 0)
        await shows(pilot, "Use 8080.")


async def test_a_cell_that_is_off_has_no_pane(sample):
    async with running(sample) as pilot:
        await press(pilot, "f2")
        configure(sample, {"nachos": {"enabled": False}})
        await until(pilot, lambda: "Memory" not in screen_text(pilot))
        await press(pilot, "f2")
        assert "Memory is turned off" in screen_text(pilot)
        await press(pilot, "tab")
        assert pilot.app.deck.active.view.NAME == "governor"


async def test_a_dialog_is_as_high_as_what_it_asks_or_describes(home):
    text = "\n".join(f"line {number}." for number in range(10))
    async with running(home, size=(80, 24)) as pilot:
        face = pilot.app.deck.active.face
        face.confirm(text, "Trust", print)
        await shows(pilot, "line 9.")
        await press(pilot, "n")
        face.choose(Menu("Tools", [text], lambda _: [Span("a tool")], print, describe=str))
        await shows(pilot, "a tool")
        assert "line 9." in screen_text(pilot)


async def test_the_counts_push_the_homes_path_out_of_a_narrow_header(sample, agent):
    agent.ask()
    trip(sample, "s")
    async with running(sample, size=(60, 24)) as pilot:
        assert screen_text(pilot).startswith(" celldeck  1 blocked · 3 waiting · 1 stuck")
