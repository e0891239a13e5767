"""No run of keys may end the console or raise. For a longer search: RANDOM_KEY_ROUNDS=20 pytest THIS_FILE"""

import os
import random

import pytest
from textual import events

from console.tui.app import Celldeck
from console.tui.deck.key_groups import declared
from console.tui.keymap.scopes import scopes
from console.tui.keys import split_keys
from console.tui.panes.kinds import pane_class
from console.views.panes import PANES
from tests.support import configure
from tests.support.pilot import burst, running

ROUNDS = int(os.environ.get("RANDOM_KEY_ROUNDS", "1"))
BOUND_KEYS = sorted({key for scope in scopes() for binding in scope for key in split_keys(binding.key)})
COMMON_KEYS = [
    "enter",
    "escape",
    "tab",
    "ctrl+q",
    "ctrl+p",
    "ctrl+z",
    "ctrl+y",
    "ctrl+s",
    "y",
    " ",
    "é",
    "東",
]
PASTES = ["a line\n" * 80, "word " * 400, "\r\n\t\x1b[2J\u2028e\u0301", ""]
SIZES = [(80, 24), (120, 32), (30, 8)]


def openers(place):
    """The keys that open whatever can be opened there."""
    if place == "everywhere":
        return ["comma", "question_mark", "ctrl+p", "exclamation_mark", "D", "slash"]
    own = [binding for binding in declared(pane_class(place)) if binding.id.startswith(f"{place}.")]
    return [split_keys(binding.key)[0] for binding in own if binding.description]


@pytest.mark.parametrize("round_number", range(ROUNDS))
@pytest.mark.parametrize("place", [*PANES, "everywhere"])
async def test_random_keys_never_end_the_console(sample, mailbox, service, monkeypatch, place, round_number):
    configure(sample, {"fleet-policy": {"server_url": mailbox.url}, "delx": {"endpoint": service.endpoint}})
    complaints = []
    monkeypatch.setattr(Celldeck, "notify", lambda app, message, **options: complaints.append(message))
    monkeypatch.setattr(Celldeck, "exit", lambda app: None)
    chance = random.Random(f"{place} {round_number}")
    async with running(sample, size=(120, 32)) as pilot:
        app = pilot.app
        for opener in openers(place):
            while len(app.screen_stack) > 1:
                await app.pop_screen()
            if app.deck.active.editor:
                app.deck.active.editor.close()
            if place in PANES:
                app.deck.action_pane(place)
            await burst(pilot, opener)
            if chance.random() < 0.3:
                app.post_message(events.Paste(chance.choice(PASTES)))
            if chance.random() < 0.1:
                await pilot.resize_terminal(*chance.choice(SIZES))
            await burst(pilot, *(chance.choice(chance.choice([BOUND_KEYS, COMMON_KEYS])) for _ in range(12)))
        assert app.return_code is None
    assert [message for message in complaints if "unexpected" in message] == []
