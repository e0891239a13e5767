"""MCP servers on loopback for watches to read: the SDK's own, and one that speaks only 2025-06-18."""

import json
import threading
from contextlib import contextmanager

import anyio
import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from cells.agent.serving.mcp_http import listen
from tests.support.loopback import Reply, serving


class Mailbox:
    """`answer` is what LIST_MAIL returns; by default, `items`."""

    def __init__(self):
        self.items = [{"id": "m1", "title": "First"}]
        self.answer = None
        self.delay = 0
        self.calls = []
        self.tokens = set()
        self.url = ""

    def add(self, *names):
        self.items += [{"id": name, "title": f"About {name}"} for name in names]

    def text(self, arguments):
        self.calls.append(arguments)
        answer = {"data": {"messages": self.items}} if self.answer is None else self.answer
        if isinstance(answer, Exception):
            raise answer
        return answer if isinstance(answer, str) else json.dumps(answer)


@contextmanager
def serving_app(app):
    with listen("127.0.0.1", 0) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=0))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join(10)


@contextmanager
def sdk_mailbox(json_response=True):
    mailbox, server = Mailbox(), MCPServer("mail", log_level="CRITICAL")

    async def list_mail(folder: str = "inbox") -> str:
        await anyio.sleep(mailbox.delay)
        try:
            return mailbox.text({"folder": folder})
        except RuntimeError as error:
            raise ToolError(str(error)) from None

    def structured() -> dict[str, list[dict[str, str]]]:
        return {"rows": mailbox.items}

    server.add_tool(
        list_mail, "LIST_MAIL", annotations=ToolAnnotations(read_only_hint=True), structured_output=False
    )
    server.add_tool(
        list_mail, "PURGE", annotations=ToolAnnotations(destructive_hint=True), structured_output=False
    )
    server.add_tool(structured, "ROWS")
    app = server.streamable_http_app(json_response=json_response)

    async def noting_tokens(scope, receive, send):
        mailbox.tokens |= {
            value.decode() for name, value in scope.get("headers", ()) if name == b"authorization"
        }
        await app(scope, receive, send)

    with serving_app(noting_tokens) as mailbox.url:
        yield mailbox


@contextmanager
def old_mailbox():
    mailbox = Mailbox()

    def answer(request):
        if request.method != "POST":
            return Reply(b"", 405)
        if "id" not in request.body:
            return Reply(b"", 202)
        results = {
            "initialize": lambda: {
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "old", "version": "1"},
            },
            "tools/list": lambda: {"tools": [{"name": "LIST_MAIL", "inputSchema": {"type": "object"}}]},
            "tools/call": lambda: {
                "content": [{"type": "text", "text": mailbox.text(request.body["params"])}]
            },
        }
        envelope = {"jsonrpc": "2.0", "id": request.body["id"]}
        if request.body["method"] not in results:
            return Reply(envelope | {"error": {"code": -32601, "message": "Method not found"}}, 400)
        return envelope | {"result": results[request.body["method"]]()}

    with serving(answer) as port:
        mailbox.url = f"http://127.0.0.1:{port}/mcp"
        yield mailbox
