"""One driver for each client: how to install it, point it at the scripted model, and work its screen."""

from importlib import import_module

NAMES = [
    "claude",
    "codex",
    "gemini",
    "opencode",
    "hermes",
    "qwen",
    "copilot",
]

DRIVERS = {name: import_module(f"{__name__}.{name}").DRIVER for name in NAMES}
