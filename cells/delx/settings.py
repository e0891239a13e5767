from dataclasses import dataclass
from typing import ClassVar, Literal

from cells.home.settings import CellSettings, Settings, setting


@dataclass(frozen=True)
class DelxSettings(CellSettings):
    section: ClassVar[str] = "delx"

    endpoint: str = setting(
        "https://api.delx.ai/v1/mcp/protocol?src=plugin",
        "The service's MCP endpoint. Having a delx section at all sends capsules there.",
        pattern=r"^(?i:https)://[^\s/]\S*$",
        must="be an https:// address",
    )
    agent_id: str = setting("", "The id that registration returned.")
    agent_token: str = setting("", "Its credential, inline, as Nodecode's own cell needs it.", secret=True)
    agent_token_file: str = setting("", "A file that holds the credential: absolute, or under the home.")
    session_id: str = setting("", "The service's session. A new one is opened when it has ended.")
    language: Literal["en", "pt", "es"] = setting("en", "The language of triage: en, pt or es.")
    timeout_seconds: int = setting(30, "The deadline for a whole call.", ge=1)


@dataclass(frozen=True)
class CapsuleSettings(Settings):
    capsules: Literal["auto", "local"] = setting(
        "auto", "auto: to Delx if there is a delx section, else kept here. local: always kept here."
    )
    seal_on_compact: bool = setting(False, "Seal a capsule whenever an agent's context is compacted.")
