"""A small HTTP server on loopback, for stand-ins."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple


class Request(NamedTuple):
    method: str
    path: str
    headers: dict
    body: Any


class Reply(NamedTuple):
    body: Any
    status: int = 200
    headers: dict = {}


def event_stream(*frames):
    """Each frame is JSON data, or a pair of an event's name and its data."""
    named = (frame if isinstance(frame, tuple) else ("", frame) for frame in frames)
    text = "".join(
        (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n" for name, data in named
    )
    return Reply(text.encode(), headers={"content-type": "text/event-stream"})


@contextmanager
def serving(answer, tls=None):
    """Gives the port. `answer` takes a `Request`, and gives a `Reply` or a JSON body."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            data = self.rfile.read(int(self.headers.get("content-length") or 0))
            headers = {name.lower(): value for name, value in self.headers.items()}
            reply = answer(Request(self.command, self.path, headers, json.loads(data) if data else None))
            reply = reply if isinstance(reply, Reply) else Reply(reply)
            body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            with suppress(OSError):  # the client has given up
                self.send_response(reply.status)
                for name, value in {"content-type": "application/json", **reply.headers}.items():
                    self.send_header(name, value)
                self.send_header("content-length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        do_GET = do_POST = do_DELETE = do_HEAD = respond

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
