"""One small adapter a client: how its events map onto `Session`, and where its settings are."""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from cells.agent.clients.call import Call
    from cells.agent.clients.setup import Commands, SettingsFile

CLIENTS = ("claude", "codex", "gemini")


class Adapter(Protocol):
    NAME: str
    AFTERWARDS: str

    def handle(self, call: "Call") -> None: ...

    def settings(self, commands: "Commands", project: Path | None) -> "list[SettingsFile]": ...


def adapter(client: str) -> Adapter:
    module: Adapter = importlib.import_module(f"{__name__}.{client}")
    return module
