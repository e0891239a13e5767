import shutil

from cells.delx import Capsule, Delx, Origin
from cells.home import watching
from cells.home.faults import log_fault
from cells.home.sessions import Sessions
from cells.home.settings import read_config
from cells.nachos import Memory
from cells.questions import Questions
from console.views.face import Draft, Field
from console.views.terminal import copy_beside_terminal
from tests.support import configure, tree
from tests.support.pilot import burst, press, running, screen_text, shows, until

HOSTILE = "see [/docs] [b]$x \x1b[2J\u202e"


def visible(pilot):
    return [pane.view.NAME for pane in pilot.app.deck.panes if pane.display]


async def test_looking_creates_nothing_and_a_home_fills_when_it_appears_or_is_made_again(home, sample):
    before = tree(sample.root)
    async with running(sample) as pilot:
        await press(pilot, "f2", "m", "escape", "h", "escape", "f3", "enter", "escape", "f4", "f5")
        assert "sample-token" not in screen_text(pilot)
    assert tree(sample.root) == before
    async with running(home) as pilot:
        assert "Nothing waits for you." in screen_text(pilot)
        assert not home.root.exists()
        for question in ("First?", "Second?"):
            shutil.rmtree(home.root, ignore_errors=True)
            Questions(home).ask(question, session="s")
            await shows(pilot, question)


async def test_a_killed_watcher_is_reported_and_replaced(sample, monkeypatch):
    async with running(sample) as pilot:
        with monkeypatch.context() as patch:
            patch.setattr(watching, "_state", lambda source: 1 / 0)
            Questions(sample).ask("Unseen?", session="s")
            await shows(pilot, "Watching the home failed")
        await shows(pilot, "Unseen?")


async def test_a_damaged_file_stops_only_its_pane_until_it_is_mended(sample):
    path = Questions(sample).path
    whole = path.read_bytes()
    path.write_text("{")
    async with running(sample) as pilot:
        assert all(
            part in screen_text(pilot) for part in ("questions.json is not valid JSON", "Deploy notes")
        )
        await press(pilot, "1", "tab", "shift+tab")
        path.write_bytes(whole)
        await shows(pilot, "Which date works?")


async def test_agents_text_stays_text_everywhere(home):
    Sessions(home).record("s", project=HOSTILE, title=HOSTILE)
    Questions(home).ask(HOSTILE, session="s", options=[HOSTILE])
    Memory(home).put(HOSTILE, HOSTILE, category=HOSTILE)
    await Delx(home, Origin(HOSTILE)).seal(Capsule(*[HOSTILE] * 5))
    log_fault(home, HOSTILE, HOSTILE)
    async with running(home) as pilot:
        for key in (
            "enter",
            "enter",
            "n",
            "escape",
            "f2",
            "e",
            "escape",
            "m",
            "escape",
            "x",
            "h",
            "escape",
            "f5",
            "r",
            "escape",
            "!",
        ):
            await burst(pilot, key)
            assert "see [/docs] [b]$x ␛[2J" in screen_text(pilot), key
            assert not set(screen_text(pilot)) & {"\x1b", "\u202e"}, key


async def test_layouts_zoom_and_help(sample):
    async with running(sample, size=(120, 32)) as pilot:
        assert len(visible(pilot)) > 1
        await press(pilot, "tab", "+")
        assert visible(pilot) == ["memory"]
        await press(pilot, "escape", "?")
        assert "memory.edit_outside" in screen_text(pilot)
        await press(pilot, "escape")
        assert len(visible(pilot)) > 1
        await pilot.resize_terminal(119, 32)
        await press(pilot, "alt+4")
        assert (visible(pilot), "Questions 3" in screen_text(pilot)) == (["fleet"], True)


async def test_keys_can_be_remapped_live_and_every_action_is_in_the_palette(sample):
    async with running(sample) as pilot:
        configure(sample, {"celldeck": {"keys": {"questions.cancel": "d"}}})
        await shows(pilot, "d Cancel")
        await press(pilot, "x")
        assert Questions(sample).get(3).state == "pending"
        await press(pilot, "d")
        assert Questions(sample).get(3).state == "cancelled"
        await press(pilot, "ctrl+p")
        await burst(pilot, *"create an entry")
        await shows(pilot, "memory.create")
        await press(pilot, "enter")
        await until(pilot, lambda: pilot.app.deck.panes[1].editor)


async def test_settings_save_in_place_take_effect_live_and_the_theme_is_remembered(sample):
    before = sample.config.read_text()
    async with running(sample) as pilot:
        await press(pilot, ",", "j", "enter")
        await burst(pilot, "0", "enter")
        assert "expires_hours must be greater" in screen_text(pilot)
        await press(pilot, "escape", "y", "k", "enter", "pagedown")
        assert ("[set]" in screen_text(pilot), "sample-token" in screen_text(pilot)) == (True, False)
        await press(pilot, "escape")
        await until(pilot, lambda: "Which date works?" not in screen_text(pilot))
        pilot.app.theme = "celldeck-light"
        await until(pilot, lambda: "celldeck" in read_config(sample))
    assert sample.config.read_text().startswith(before.removesuffix("}\n"))
    async with running(sample) as pilot:
        assert pilot.app.theme == "celldeck-light"


async def test_a_text_boxs_placeholder_is_no_markup(sample):
    async with running(sample) as pilot:
        field = Field("value", placeholder=f"[set] {HOSTILE}", multiline=True)
        pilot.app.deck.active.face.edit(Draft("", [field], print, title="Setting"))
        await shows(pilot, "[set] see [/docs] [b]$x ␛[2J")


async def test_copying_on_a_mac_uses_its_own_clipboard_unless_over_ssh(sample, monkeypatch, tmp_path):
    pasteboard = tmp_path / "pasteboard"
    (tmp_path / "pbcopy").write_text(f"#!/bin/sh\ncat > '{pasteboard}'\n")
    (tmp_path / "pbcopy").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("SSH_CONNECTION", "somewhere")
    copy_beside_terminal("far")
    assert not pasteboard.exists()
    monkeypatch.delenv("SSH_CONNECTION")
    async with running(sample) as pilot:
        pilot.app.copy_to_clipboard("部署")
        await until(pilot, lambda: pasteboard.exists() and pasteboard.read_bytes() == "部署".encode())
