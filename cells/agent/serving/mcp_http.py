"""The MCP server over HTTP, for agents on other machines: always behind a bearer token."""

import asyncio
import hmac
import secrets
import socket
from collections.abc import Sequence
from pathlib import Path

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from cells.agent.serving.mcp_reply import Reply
from cells.agent.serving.mcp_server import SESSION_HEADER, CelldeckServer
from cells.home import Home, Refusal
from cells.home.secrets import read_token, store_token
from cells.questions import Questions

LOOPBACK = ("127.0.0.1", "localhost", "[::1]")

# This protocol has no sessions, so two agents would share their answers. Refused, a client falls back to
# the handshake, which has them.
SESSIONLESS_SINCE = "2026-07-28"
NEEDS_A_SESSION = {
    "code": -32600,
    "message": "name this agent in an X-Celldeck-Session header, or use initialize",
}


def token_file(home: Home) -> Path:
    """Made on first use."""
    return home.root / store_token(home, "mcp.token", secrets.token_urlsafe(32), replace=False)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET
    if ":" in host:
        family = socket.AF_INET6
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise Refusal(f"cannot listen on {host}:{port}: {error.strerror}; choose another --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def http_app(home: Home, names: Sequence[str] = ()) -> ASGIApp:
    """`names` are further hosts that a client may use to reach us, beside loopback's."""
    hosts = [pattern for name in (*LOOPBACK, *names) for pattern in (name, f"{name}:*")]
    origins = [f"{scheme}://{host}" for scheme in ("http", "https") for host in hosts]
    security = TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)
    server = CelldeckServer(home, remote=True)
    app = server.server.streamable_http_app(json_response=True, transport_security=security)
    token_path = token_file(home)
    read_token(token_path, home=home)  # a file that cannot be used stops the start, with its cause
    questions = Questions(home)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        refusal = await asyncio.to_thread(_refusal, home, token_path, headers)
        if refusal:
            await refusal(scope, receive, send)
            return
        if "mcp-session-id" not in headers:
            await asyncio.to_thread(server.refresh_instructions)
        reply = Reply(questions, scope, receive, send)
        await app(scope, receive, reply.send)
        await reply.finish()

    return guarded


def _refusal(home: Home, token_path: Path, headers: Headers) -> JSONResponse | None:
    if not _has_the_token(home, token_path, headers):
        return JSONResponse({"error": "a bearer token is needed"}, 401, {"www-authenticate": "Bearer"})
    if headers.get("mcp-protocol-version", "") >= SESSIONLESS_SINCE and SESSION_HEADER not in headers:
        return JSONResponse({"jsonrpc": "2.0", "id": None, "error": NEEDS_A_SESSION}, 400)
    return None


def _has_the_token(home: Home, token_path: Path, headers: Headers) -> bool:
    """The file is read at every request, so replacing or removing it ends the old token at once."""
    scheme, _, given = headers.get("authorization", "").partition(" ")
    try:
        expected = read_token(token_path, home=home)
    except Refusal:
        return False
    matches = hmac.compare_digest(given.strip().encode("latin-1"), expected.encode())
    return matches and scheme.lower() == "bearer"


def serve_http(app: ASGIApp, listener: socket.socket) -> None:
    uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)).run([listener])
