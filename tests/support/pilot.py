"""Driving the console in a test. Wait for workers and for conditions, never for seconds."""

import time
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key

from console.tui.app import Celldeck


@asynccontextmanager
async def running(home, only=None, size=(160, 48)):
    async with Celldeck(home, only).run_test(size=size, notifications=True) as pilot:
        await settle(pilot)
        yield pilot


async def settle(pilot):
    """Until no worker runs and no message waits, several times in a row."""
    app, quiet = pilot.app, 0
    while quiet < 4:
        await pilot.pause(0.001)
        nodes = [app, *(node for screen in app.screen_stack for node in screen.walk_children(with_self=True))]
        busy = any(node.message_queue_size for node in nodes) or not all(w.is_finished for w in app.workers)
        quiet = 0 if busy else quiet + 1


async def press(pilot, *keys):
    for key in keys:
        await burst(pilot, key)


async def burst(pilot, *keys):
    """Keys that arrive together, as a fast typist's or a held key's do."""
    for key in keys:
        name, character = (_character_to_key(key), key) if len(key) == 1 else (key, None)
        pilot.app.post_message(events.Key(name, character))
    await settle(pilot)


async def type_text(pilot, text):
    await burst(pilot, *text)


async def until(pilot, check, seconds=20):
    deadline = time.monotonic() + seconds
    while not check():
        assert time.monotonic() < deadline, f"gave up waiting:\n{screen_text(pilot)}"
        await pilot.pause(0.02)


async def shows(pilot, text):
    await until(pilot, lambda: text in screen_text(pilot))


def screen_text(pilot):
    return "\n".join(strip.text for strip in pilot.app.screen._compositor.render_strips())
