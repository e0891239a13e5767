from dataclasses import replace

from cells.fleet import Fleet, Query
from console.views.fleet.view import FIRST_LOOK
from tests.support import configure
from tests.support.pilot import burst, press, running, screen_text, shows


async def test_a_watch_is_made_from_the_servers_tools_and_previews_take_no_news(home, mailbox, clock):
    home = replace(home, clock=clock)
    async with running(home, "fleet") as pilot:
        await press(pilot, "c", "enter")
        assert "not read-only" in screen_text(pilot)
        await press(pilot, "enter", "enter")
        assert "- id=m1 | title: First" in screen_text(pilot)
        await press(pilot, "enter")
        await burst(pilot, *["tab"] * 5, *"60", "ctrl+s")
        await Fleet(home).news(Query("LIST_MAIL"))
        await shows(pilot, "1 seen")
        mailbox.add("m2")
        clock.now += 60
        await shows(pilot, "1 new")
        await press(pilot, "enter")
        assert "- id=m2" in screen_text(pilot)
        assert list((await Fleet(home).news(Query("LIST_MAIL"))).items) == ["m2"]
        await press(pilot, "escape", "x", "y")
        assert Fleet(home).watches() == []


async def test_nodecodes_watch_asks_for_arguments_and_a_slow_call_can_be_cancelled(sample, mailbox):
    configure(sample, {"fleet-policy": {"server_url": mailbox.url}})
    async with running(sample, "fleet") as pilot:
        await press(pilot, "enter")
        assert "holds no arguments" in screen_text(pilot)
        await burst(pilot, *'{"folder": "work"}', "ctrl+s")
        await shows(pilot, "- id=m1")
        assert mailbox.calls == [{"folder": "work"}]
        await press(pilot, "escape")
        mailbox.delay = 60
        await pilot.press("enter")
        await shows(pilot, "Esc cancels")
        await pilot.press("escape")
        await shows(pilot, "cancelled")


async def test_watches_past_the_first_frames_room_follow_by_themselves(home):
    for number in range(FIRST_LOOK + 1):
        Fleet(home).add(Query(f"tool{number:02}"))
    async with running(home, "fleet") as pilot:
        await shows(pilot, "tool00")
        await press(pilot, "slash", *f"tool{FIRST_LOOK}"[-3:])
        await shows(pilot, f"tool{FIRST_LOOK}")
