"""The MCP server over HTTP, for agents on other machines: always behind a bearer token."""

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

from cells.agent.mcp_server import SESSION_HEADER, CelldeckServer
from cells.home import Home, Refusal
from cells.home.secrets import read_token, store_token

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
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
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
    expected = f"Bearer {read_token(token_file(home))}".encode()

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await app(scope, receive, send)
        headers = Headers(scope=scope)
        answer: ASGIApp = app
        if not hmac.compare_digest(headers.get("authorization", "").encode(), expected):
            answer = JSONResponse({"error": "a bearer token is needed"}, 401, {"www-authenticate": "Bearer"})
        elif headers.get("mcp-protocol-version", "") >= SESSIONLESS_SINCE and SESSION_HEADER not in headers:
            answer = JSONResponse({"jsonrpc": "2.0", "id": None, "error": NEEDS_A_SESSION}, 400)
        elif "mcp-session-id" not in headers:
            server.refresh_instructions()
        await answer(scope, receive, send)

    return guarded


def serve_http(app: ASGIApp, listener: socket.socket) -> None:
    uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)).run([listener])
