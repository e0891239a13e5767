"""Getting an identity from the service, and keeping its token out of the config."""

import secrets

from pydantic import BaseModel, Field, ValidationError

from cells.delx.service import Service
from cells.delx.settings import DelxSettings
from cells.home import Home, ServiceError
from cells.home.documents import Document, Members, file_name
from cells.home.jsonc import edit_config
from cells.home.secrets import store_token
from cells.home.text import host_of


class _Auth(BaseModel):
    token: str = Field(min_length=1)


class _Registered(BaseModel):
    agent_id: str = Field(min_length=1)
    identity_auth: _Auth
    session_id: str | None = None


async def register(home: Home, settings: DelxSettings, *, anew: bool, inline: bool) -> str:
    """Gives the agent's id. The key is on disk before it is sent, so a retry recovers the same identity."""
    keys = Document(
        home, home.root / "secrets" / f"delx-{file_name(host_of(settings.endpoint))}.json", "secrets"
    )

    def choose_key(members: Members) -> tuple[str, str]:
        if not members.get("registration_key") or (anew and members.get("agent_id")):
            if members.get("registration_key"):
                members["earlier"] = [*members.get("earlier", ()), members["registration_key"]]
            members.update(registration_key=f"rk1_{secrets.token_urlsafe(32)}", agent_id="")
            members.update(label=f"nodecode-{secrets.token_hex(3)}")
        return str(members.get("label")), str(members["registration_key"])

    try:
        reply = _Registered.model_validate(await Service(settings).register(*keys.edit(choose_key)))
    except ValidationError:
        raise ServiceError(
            "the reply holds no identity: register again, which recovers the same one"
        ) from None
    keep_credential(home, reply.agent_id, reply.identity_auth.token, reply.session_id, inline=inline)
    keys.edit(lambda members: members.update(agent_id=reply.agent_id))
    return reply.agent_id


def keep_credential(home: Home, agent: str, token: str, session: str | None, *, inline: bool) -> None:
    path = None if inline else store_token(home, f"delx-{file_name(agent)}.token", token)
    members = {
        "agent_id": agent,
        "agent_token": token if inline else None,
        "agent_token_file": path,
        "session_id": session,
    }
    edit_config(home, {("delx", name): value for name, value in members.items()}, private=inline)
