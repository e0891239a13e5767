from dataclasses import dataclass
from typing import ClassVar

from cells.home.settings import CellSettings, Settings, setting

SERVER_URL = r"^(?i:https?)://[^\s/]\S*$"
VARIABLE_NAME = r"^[A-Za-z_][A-Za-z0-9_]*$"


@dataclass(frozen=True)
class FleetSettings(CellSettings):
    section: ClassVar[str] = "fleet-policy"

    server_url: str = setting(
        "", "The MCP server that watches call.", pattern=SERVER_URL, must="be an http:// or https:// address"
    )
    token_env: str = setting(
        "",
        "The name of the environment variable that holds its bearer token.",
        pattern=VARIABLE_NAME,
        must="be the name of an environment variable, not the token",
    )
    state_dir: str = setting("fleet-policy", "Where the seen ids are kept: absolute, or under the home.")
    max_seen: int = setting(5000, "How many ids a watch remembers.", ge=1)


@dataclass(frozen=True)
class FleetDeadline(Settings):
    fleet_timeout_seconds: int = setting(30, "The deadline for a watch's whole call.", ge=1, le=86400)
