"""One package a client, holding all that we know of it."""

import importlib

from cells.agent.clients.client import Client

CLIENTS = ("claude", "codex", "gemini", "opencode", "hermes", "qwen", "copilot")


def client_named(name: str) -> Client:
    """The declaration of one of `CLIENTS`."""
    client: Client = importlib.import_module(f"{__name__}.{name}").CLIENT
    return client


def client_can(name: str, ability: str) -> bool:
    """False for a client that is none of ours, such as a Python program."""
    return name in CLIENTS and ability in client_named(name).can
