"""The server over HTTP, as a plain client on loopback sees it."""

import asyncio
import json
import socket
import threading
from contextlib import contextmanager

import httpx
import pytest

from cells.agent.serving import mcp_server
from cells.agent.serving.mcp_http import http_app, token_file
from cells.agent.serving.mcp_reply import Reply
from cells.agent.session import Session
from cells.agent.tools import Toolbox
from cells.home.sessions import Sessions
from cells.questions import Questions
from tests.support.mcp_servers import serving_app

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "plain", "version": "1"}}
RECALL = {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "nachos_memory_recall"}}


@contextmanager
def connected(home):
    with serving_app(http_app(home)) as url, httpx.Client(base_url=url.removesuffix("/mcp")) as http:
        http.headers["authorization"] = f"Bearer {token_file(home).read_text().strip()}"
        http.headers["accept"] = "application/json, text/event-stream"
        http.headers["x-celldeck-session"] = "far"
        hello = http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO})
        http.headers["mcp-session-id"] = hello.headers["mcp-session-id"]
        http.post("/mcp", json={"jsonrpc": "2.0", "method": "notifications/initialized"})
        yield http


def recall(http, **headers):
    return http.post(
        "/mcp", json=RECALL, headers={name.replace("_", "-"): text for name, text in headers.items()}
    )


def test_a_token_counts_only_while_it_is_in_the_file_and_its_scheme_has_any_case(home):
    with connected(home) as http:
        token_file(home).write_text("new\n")
        assert recall(http).status_code == 401
        assert recall(http, authorization="bearer new").status_code == 200
        assert recall(http, authorization="Basic new").status_code == 401
        token_file(home).unlink()
        assert recall(http, authorization="Bearer new").status_code == 401


@pytest.mark.parametrize(("project", "encoding"), [("商店", "utf-8"), ("café", "latin-1")])
def test_a_header_that_is_not_ascii_arrives_as_it_was_typed(home, project, encoding):
    with connected(home) as http:
        recall(http, x_celldeck_project=project.encode(encoding))
    assert Sessions(home).get("far").project == project


def test_an_answer_waits_for_the_next_call_when_the_connection_drops_before_the_reply(home, monkeypatch):
    called, finished = threading.Event(), threading.Event()
    real_call, real_init, replies = Toolbox.call, Reply.__init__, []

    def note_reply(reply, questions, scope, receive, send):
        replies.append(receive)
        real_init(reply, questions, scope, receive, send)
        finish = reply.finish

        async def finish_and_tell():
            await finish()
            finished.set()

        reply.finish = finish_and_tell

    async def outlast_the_connection(*arguments, **options):
        called.set()
        assert (await asyncio.wait_for(replies[0](), 30))["type"] == "http.disconnect"
        return await real_call(*arguments, **options)

    with connected(home) as http:
        Questions(home).note("far", "Use the staging database")
        with monkeypatch.context() as patch:
            patch.setattr(Reply, "__init__", note_reply)
            patch.setattr(Toolbox, "call", outlast_the_connection)
            request = http.build_request("POST", "/mcp", content=json.dumps(RECALL))
            request.headers["content-type"] = "application/json"
            head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
            with socket.create_connection(("127.0.0.1", request.url.port)) as connection:
                connection.sendall(f"POST /mcp HTTP/1.1\r\n{head}\r\n".encode() + request.content)
                assert called.wait(30)
            assert finished.wait(30)
        assert len(Questions(home).due("far")) == 1
        assert ["staging database" in recall(http).text for _ in range(2)] == [True, False]


def test_only_the_latest_sessions_stay_in_memory(home, monkeypatch):
    made = []

    def make(name, *arguments, **options):
        made.append(name)
        return Session(name, *arguments, **options)

    monkeypatch.setattr(mcp_server, "SESSIONS_KEPT", 2)
    monkeypatch.setattr(mcp_server, "Session", make)
    with connected(home) as http:
        for name in "aabca":
            recall(http, x_celldeck_session=name)
    assert made == list("abca")
