"""What `connect` gives Hermes: a plugin, and the lines of its config that enable it and our MCP server."""

import os
from collections.abc import Iterator
from pathlib import Path

from cells.agent.clients.shared.plugged.source import plugin_text
from cells.agent.setup import MARK, ClientFile, Commands, OwnFile, Problem, SettingsFile, deciding_setting
from cells.agent.tool_names import SERVER
from cells.home import BadInput
from cells.home.disk import read_bytes
from cells.home.location import abbreviate

MANIFEST = f"""\
# {MARK}
name: {SERVER}
description: Lets an operator supervise this agent from celldeck.
"""
# By default Hermes waits 1.5 seconds for its servers, and begins its first turn without the slower ones.
DISCOVERY_SECONDS = 10


def settings(commands: Commands, project: Path | None) -> list[ClientFile]:
    if project:
        raise BadInput("Hermes has no settings for one project: leave --project out")
    server = dict(commands.server)
    if commands.token_variables:
        # Hermes gives a server only the variables that its entry names.
        server["env"] = {name: f"${{{name}}}" for name in commands.token_variables}
    config = SettingsFile(
        config_path(),
        items={("plugins", "enabled"): [SERVER]},
        defaults={("mcp_discovery_timeout",): DISCOVERY_SECONDS},
        server=server,
        servers_member="mcp_servers",
    )
    folder = config.path.parent / "plugins" / SERVER
    sources = sorted(Path(__file__).with_name("plugin").glob("*.py"))
    plugin = [OwnFile(folder / source.name, plugin_text(source, commands)) for source in sources]
    return [*plugin, OwnFile(folder / "plugin.yaml", MANIFEST), config]


def problems(project: Path) -> Iterator[Problem]:
    path = config_path()
    disabled = deciding_setting([path], "plugins", "disabled").value
    if isinstance(disabled, list) and SERVER in disabled:
        yield Problem(
            f"plugins.disabled in {abbreviate(path)} names our plugin, so it does not run",
            f"Run hermes plugins enable {SERVER}, and restart Hermes.",
        )
    if deciding_setting([path], "mcp_servers", SERVER, "enabled").value is False:
        yield Problem(
            f"mcp_servers.{SERVER}.enabled is off in {abbreviate(path)}, so our tools are missing",
            "Remove that setting, and restart Hermes.",
        )


def config_path() -> Path:
    """That of the profile which a plain `hermes` would use."""
    folder = Path(os.environ.get("HERMES_HOME", "").strip() or Path.home() / ".hermes")
    profile = (read_bytes(folder / "active_profile") or b"").decode(errors="replace").strip()
    if profile not in ("", "default"):
        folder = folder / "profiles" / profile
    return folder / "config.yaml"
