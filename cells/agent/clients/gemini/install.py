"""What `connect` adds to Gemini CLI's settings."""

import os
from pathlib import Path

from cells.agent.clients.gemini import PREFIX
from cells.agent.clients.setup import Commands, SettingsFile, hook_group
from cells.agent.tool_names import LOCAL_TOOLS

EVENTS = (
    "SessionStart",
    "BeforeAgent",
    "BeforeModel",
    "AfterTool",
    "Notification",
    "AfterAgent",
    "SessionEnd",
)


def settings(commands: Commands, project: Path | None) -> list[SettingsFile]:
    folder = (project or Path(os.environ.get("GEMINI_CLI_HOME") or Path.home())) / ".gemini"
    hooks = {event: [hook_group(commands.hook, 15_000)] for event in EVENTS}
    hooks["BeforeTool"] = [hook_group(commands.hook, 15_000, f"{PREFIX}.*")]
    items: dict[tuple[str, ...], list[str]] = {("tools", "allowed"): [PREFIX + tool for tool in LOCAL_TOOLS]}
    return [SettingsFile(folder / "settings.json", hooks=hooks, items=items, server=commands.server)]
