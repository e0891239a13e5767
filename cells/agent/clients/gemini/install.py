"""What `connect` adds to Gemini CLI's settings."""

import os
from collections.abc import Iterator
from pathlib import Path

from cells.agent.clients.gemini import PREFIX
from cells.agent.setup import (
    MARK,
    ClientFile,
    Commands,
    OwnFile,
    Problem,
    SettingsFile,
    deciding_setting,
    hook_group,
    server_list_problems,
)
from cells.agent.tool_names import LOCAL_TOOLS, SERVER
from cells.home.text import digest

EVENTS = (
    "SessionStart",
    "BeforeAgent",
    "AfterTool",
    "Notification",
    "AfterAgent",
    "SessionEnd",
)
TIMEOUT_MS = 15_000
# The calls whose arguments its dialog's event leaves out. Ours are among them, and are bound to the session.
WATCHED_TOOLS = "^(mcp_.*|ask_user|exit_plan_mode)$"

# The lowest priority, so that any rule of the user's comes before ours.
ALLOW_RULE = """
[[rule]]
mcpName = "{server}"
toolName = "{tool}"
decision = "allow"
priority = 0
"""


def settings(commands: Commands, project: Path | None) -> list[ClientFile]:
    # Gemini shows a running hook's name, or else its whole command.
    hooks = {event: [hook_group(commands.hook, TIMEOUT_MS, name=SERVER)] for event in EVENTS}
    hooks["BeforeTool"] = [hook_group(commands.hook, TIMEOUT_MS, WATCHED_TOOLS, name=SERVER)]
    server = dict(commands.server)
    if commands.token_variables:
        # Gemini hides variables that look like secrets from a server, unless its entry names them.
        server["env"] = {name: f"${name}" for name in commands.token_variables}
    settings_file = SettingsFile(
        _folder(project) / "settings.json",
        hooks=hooks,
        server=server,
        retired_items={("tools", "allowed"): [PREFIX + tool for tool in LOCAL_TOOLS]},
    )
    return [settings_file, _policy(commands, project)]


def problems(project: Path) -> Iterator[Problem]:
    paths = [_folder(project) / "settings.json", _folder(None) / "settings.json"]
    hooks = deciding_setting(paths, "hooksConfig", "enabled")
    if hooks.value is False:
        yield Problem(
            f"hooksConfig.enabled is off in {hooks.file}, so our hooks do not run",
            "Remove that setting, and restart Gemini CLI.",
        )
    yield from server_list_problems(paths, "Gemini CLI")


def _policy(commands: Commands, project: Path | None) -> OwnFile:
    """Lets our local tools run unasked. Gemini reads no project's policies, so each has one among the user's."""
    name = SERVER
    if project:
        name += f"-{digest(str(project))}"
    rules = [ALLOW_RULE.format(server=SERVER, tool=tool) for tool in commands.allowed_tools]
    return OwnFile(_folder(None) / "policies" / f"{name}.toml", f"# {MARK}\n" + "".join(rules))


def _folder(project: Path | None) -> Path:
    return Path(project or os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"
