"""The plugin as `connect` writes it, in a stand-in for Hermes."""

import importlib
import json
import queue
import sys
from types import SimpleNamespace

import pytest

from cells.agent.connect import Connection
from cells.home import Home

TURN = {"session_id": "s", "turn_id": "t"}


@pytest.fixture
def module(tmp_path, scratch_user, monkeypatch):
    Connection(Home(tmp_path / 'it\'s a "home" \\ 🏠'), "hermes").connect()
    monkeypatch.syspath_prepend(scratch_user / ".hermes/plugins")
    yield importlib.import_module("celldeck")
    for name in ("celldeck", "celldeck.link", "celldeck.terminal"):
        del sys.modules[name]


@pytest.fixture
def plugin(module):
    """Its `sent` are the events, and its `replies` are celldeck's, by the event's name."""
    terminal = SimpleNamespace(session_id="other", _app=True)
    plugin = module.Plugin(SimpleNamespace(_manager=SimpleNamespace(_cli_ref=terminal)))
    plugin.sent, plugin.replies = [], {}

    def ask(event):
        plugin.sent.append(event)
        return plugin.replies.get(event["hook_event_name"], {})

    plugin._link.ask = ask
    plugin.pre_llm_call(user_message="Hello", **TURN)
    terminal.session_id = "s"
    return plugin


def test_an_odd_home_is_written_as_it_is(module, tmp_path):
    assert module.SETTINGS["hook"][-1] == str(tmp_path / 'it\'s a "home" \\ 🏠')


def test_it_registers_nothing_once_celldeck_is_gone(module, tmp_path):
    registered = []
    module.SETTINGS["hook"][0] = str(tmp_path / "gone")
    module.register(SimpleNamespace(register_hook=lambda *hook: registered.append(hook)))
    assert not registered


def test_a_call_that_passes_twice_is_reported_once_and_its_result_stays_json(plugin):
    plugin.replies["result"] = {"context": "A note"}

    def call(next_call):
        return plugin.tool_execution("mcp__celldeck__fleet_news", {}, next_call, tool_call_id="1", **TURN)

    result = call(lambda _: call(lambda _: '{"output": "ok"}'))
    assert json.loads(result) == {"output": "ok", "celldeck": "A note"}
    assert [event["hook_event_name"] for event in plugin.sent] == ["start", "prompt", "call", "result"]


def test_a_decision_never_reaches_a_later_dialog(plugin):
    first, second = ({"command": "rm -rf x", "response_queue": queue.Queue()} for _ in range(2))
    plugin._terminal._program._approval_state = first
    plugin._terminal.look_at_dialogs(lambda name, **members: plugin.sent.append(members))
    order = {"name": "settle", "session": "s", "dialog": plugin.sent[-1]["dialog"], "choice": "once"}
    plugin._terminal._program._approval_state = second
    assert plugin._carry_out(order) == "Hermes no longer shows that dialog"
    assert first["response_queue"].empty()
    assert second["response_queue"].empty()
