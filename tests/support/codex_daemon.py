"""A small stand-in for Codex's daemon, with one session, "s"."""

import json
import os
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import unix_serve

from cells.agent.setup import Commands
from tests.support import FIXTURES, eventually


def recorded(name):
    return json.loads((FIXTURES / "codex-daemon" / f"{name}.json").read_text())


class StandInDaemon:
    """Like the real one, it tells everyone of a change of status, and only subscribers of anything else."""

    def __init__(self, path, folder, home):
        self.socket = path
        self.terminal = subprocess.Popen(["sleep", "600"])
        self.thread = {
            "id": "s",
            "sessionId": "s",
            "cwd": str(folder),
            "model": "m",
            "status": {"type": "idle"},
        }
        self.turn = {"id": "turn-1", "status": "completed"}
        self.hook = {
            "eventName": "userPromptSubmit",
            "command": Commands.of(home, "codex").hook,
            "enabled": True,
            "trustStatus": "trusted",
        }
        self.heard = []  # every call and every answer, in order
        self.refused = set()  # methods
        self.connections = []
        self.subscribers = set()
        self._pending = {}

    def set_status(self, kind):
        self.thread["status"] = {"type": kind}
        change = {"method": "thread/status/changed", "params": {"threadId": "s", "status": {"type": kind}}}
        self._send(self.connections, change)

    def start_session(self, name):
        """Another thread, which is described like the first."""
        self._send(self.connections, {"method": "thread/started", "params": {"thread": {"id": name}}})

    def start_turn(self):
        self.turn["status"] = "inProgress"
        self.set_status("active")
        eventually(lambda: self.subscribers)

    def tell(self, message, **changes):
        message = message | {"params": message["params"] | {"threadId": "s"} | changes}
        if "id" in message:
            self._pending[message["id"]] = message
        self._send(self.subscribers, message)

    def resolve(self, request_id):
        del self._pending[request_id]
        self.tell({"method": "serverRequest/resolved", "params": {"requestId": request_id}})

    def answers(self):
        return [message["result"] for message in self.heard if "result" in message]

    def calls(self, method):
        return [message["params"] for message in self.heard if message.get("method") == method]

    def close_terminal(self):
        self.terminal.kill()
        self.terminal.wait()

    def serve(self, connection):
        self.connections.append(connection)
        with suppress(ConnectionClosed):
            for frame in connection:
                self._take(connection, json.loads(frame))
        self.connections.remove(connection)
        self.subscribers.discard(connection)

    def _take(self, connection, message):
        self.heard.append(message)
        method = message.get("method")
        if "result" in message:
            self.resolve(message["id"])
        elif method in self.refused:
            self._send([connection], {"id": message["id"], "error": {"message": "not now"}})
        elif "id" in message:
            self._send(
                [connection],
                {"id": message["id"], "result": self._results(message["params"]).get(method, {})},
            )
        if method == "thread/resume":
            self._send([connection], *self._pending.values())
            self.subscribers.add(connection)
        elif method == "thread/unsubscribe":
            self.subscribers.discard(connection)

    def _results(self, parameters):
        return {
            "thread/loaded/list": {"data": ["s"]},
            "thread/read": {"thread": self.thread | {"id": parameters.get("threadId")}},
            "thread/turns/list": {"data": [self.turn]},
            "hooks/list": {"data": [{"hooks": [self.hook]}]},
            "config/read": {"config": {"model_reasoning_effort": "high"}},
            "mcpServerStatus/list": {"data": [{"name": "codex_tui", "httpUrl": "http://127.0.0.1:1/mcp"}]},
        }

    def _send(self, connections, *messages):
        for connection in list(connections):
            with suppress(ConnectionClosed):
                for message in messages:
                    connection.send(json.dumps(message))


@contextmanager
def stand_in_daemon(folder, home):
    with tempfile.TemporaryDirectory() as short:  # a socket's path must be short
        daemon = StandInDaemon(os.path.join(short, "daemon"), folder, home)
        with unix_serve(daemon.serve, daemon.socket) as server:
            serving = threading.Thread(target=server.serve_forever, daemon=True)
            serving.start()
            try:
                yield daemon
            finally:
                daemon.close_terminal()
        serving.join()
