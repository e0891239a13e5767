"""What `connect` gives OpenCode: one plugin file, which also adds our MCP server."""

import os
from collections.abc import Iterator
from pathlib import Path

from cells.agent.clients.opencode import PREFIX
from cells.agent.clients.shared.plugged.source import plugin_text
from cells.agent.setup import ClientFile, Commands, OwnFile, Problem, deciding_setting
from cells.agent.tool_names import SERVER

CONFIG_NAMES = ("opencode.jsonc", "opencode.json")


def settings(commands: Commands, project: Path | None) -> list[ClientFile]:
    text = plugin_text(
        Path(__file__).with_name("plugin.js"),
        commands,
        server=[commands.server["command"], *commands.server["args"]],
        allowed_tools=[PREFIX + tool for tool in commands.allowed_tools],
    )
    folder = users_folder()
    if project:
        folder = project / ".opencode"
    return [OwnFile(folder / "plugins" / f"{SERVER}.js", text, runs_twice=True)]


def problems(project: Path) -> Iterator[Problem]:
    if os.environ.get("OPENCODE_PURE", "").lower() in ("1", "true"):
        yield Problem("OPENCODE_PURE is set, so it loads no plugin", "Unset it, and restart OpenCode.")
    folders = (project / ".opencode", project, users_folder())
    paths = [folder / name for folder in folders for name in CONFIG_NAMES]
    enabled = deciding_setting(paths, "mcp", SERVER, "enabled")
    if enabled.value is False:
        yield Problem(
            f"mcp.{SERVER}.enabled is off in {enabled.file}, so our tools are missing",
            "Remove that entry, and restart OpenCode.",
        )


def users_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"
