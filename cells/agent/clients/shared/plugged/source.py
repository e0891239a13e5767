"""A plugin's text as `connect` writes it."""

import json
import sys
from pathlib import Path
from typing import Any

from cells.agent.clients.event import WAKE_PHRASE
from cells.agent.clients.shared.plugged import listener
from cells.agent.setup import Commands

BLANK = "SETTINGS = {}"


def plugin_text(source: Path, commands: Commands, **more: Any) -> str:
    """The source with its settings filled in. JSON of strings, lists and objects is both JavaScript and Python."""
    settings = {
        "relay": commands.relay,
        "hook": commands.arguments,
        # -P keeps the agent's folder off the import path.
        "listener": [sys.executable, "-P", "-m", listener.__name__, commands.arguments[-1]],
        "wake_phrase": WAKE_PHRASE,
        **more,
    }
    filled = f"SETTINGS = {json.dumps(settings, indent=2, ensure_ascii=False)}"
    return source.read_text(encoding="utf-8").replace(BLANK, filled, 1)
