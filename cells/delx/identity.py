"""Getting an identity from the service, and keeping its token out of the config."""

import asyncio
import secrets

from pydantic import BaseModel, Field, ValidationError

from cells.delx.account import read_status, token_of
from cells.delx.service import Service
from cells.delx.settings import DelxSettings
from cells.home import Conflict, Home, ServiceError
from cells.home.documents import Document, Members, file_name, private_document
from cells.home.jsonc import edit_config
from cells.home.secrets import store_token
from cells.home.settings import active_settings
from cells.home.text import host_of

TOKEN_INLINE = "Its token is in config.jsonc, now mode 0600; Nodecode's exports carry that file."
TOKEN_IN_FILE = "Its token is under secrets/. Nodecode's own cell needs it inline: register --inline."


class _Auth(BaseModel):
    token: str | None = None


class _Registered(BaseModel):
    agent_id: str = Field(min_length=1)
    identity_auth: _Auth
    session_id: str | None = None


async def register(home: Home, *, replace: bool, inline: bool) -> str:
    """Get an identity. If the home has one, `inline` alone moves its token into the config."""
    settings = await asyncio.to_thread(active_settings, home, DelxSettings)
    status = await asyncio.to_thread(read_status, home)
    has_identity = bool(settings.agent_id or settings.agent_token)
    if replace or not has_identity:
        await _get_identity(home, settings, replace=replace, inline=inline)
    elif inline and status.is_registered and not settings.agent_token:
        await asyncio.to_thread(_move_token_inline, home, settings)
    else:
        raise Conflict(
            f"this home has the identity {status.agent}: --replace gets another, and leaves its capsules behind"
        )
    status = await asyncio.to_thread(read_status, home)
    sentences = [f"Registered as {status.agent}.", TOKEN_INLINE if inline else TOKEN_IN_FILE, status.sends]
    if status.held:
        sentences.append(status.next_step)
    return " ".join(sentences)


async def _get_identity(home: Home, settings: DelxSettings, *, replace: bool, inline: bool) -> None:
    """The key is on disk before it is sent, so a retry after a lost reply recovers the same identity."""
    # Not in the home: whoever chooses the key owns the identity, and could read every capsule sent to it.
    keys = private_document(home, "delx", f"keys-{file_name(host_of(settings.endpoint))}.json")
    reply = await _ask(settings, keys, renew_used_key=replace)
    if not reply.identity_auth.token:  # a server that ignores the key gives each name its token only once
        await asyncio.to_thread(keys.edit, _renew_key)
        reply = await _ask(settings, keys, renew_used_key=False)
    await asyncio.to_thread(_keep_identity, home, reply, inline=inline)
    await asyncio.to_thread(keys.edit, lambda members: members.update(agent_id=reply.agent_id))


async def _ask(settings: DelxSettings, keys: Document, *, renew_used_key: bool) -> _Registered:
    """With `renew_used_key`, a key that has already got an identity is replaced by a new one first."""

    def choose_key(members: Members) -> tuple[str, str]:
        if not members.get("registration_key") or (renew_used_key and members.get("agent_id")):
            _renew_key(members)
        return str(members.get("label")), str(members["registration_key"])

    label, key = await asyncio.to_thread(keys.edit, choose_key)
    try:
        return _Registered.model_validate(await Service(settings).register(label, key))
    except ValidationError:
        raise ServiceError("the reply holds no identity: register again") from None


def _renew_key(members: Members) -> None:
    if members.get("registration_key"):
        members["earlier"] = [*members.get("earlier", ()), members["registration_key"]]
    members["registration_key"] = f"rk1_{secrets.token_urlsafe(32)}"
    members["label"] = f"nodecode-{secrets.token_hex(3)}"
    members["agent_id"] = ""


def _keep_identity(home: Home, reply: _Registered, *, inline: bool) -> None:
    token = reply.identity_auth.token
    if not token:
        raise ServiceError("the reply holds no token: register again")
    members = {"agent_id": reply.agent_id, "agent_token": None, "agent_token_file": None}
    if inline:
        members["agent_token"] = token
    else:
        members["agent_token_file"] = store_token(home, f"delx-{file_name(reply.agent_id)}.token", token)
    members["session_id"] = reply.session_id
    edit_config(home, {("delx", name): value for name, value in members.items()}, private=inline)


def _move_token_inline(home: Home, settings: DelxSettings) -> None:
    token = token_of(home, settings)
    edit_config(home, {("delx", "agent_token"): token, ("delx", "agent_token_file"): None}, private=True)
