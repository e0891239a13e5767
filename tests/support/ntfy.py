"""An ntfy server on loopback, real or a stand-in, and a phone that reads its notices and presses their buttons."""

import json
import os
import socket
import subprocess
import threading
import urllib.error
import urllib.request
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support import eventually

_opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def call(url, data=None, method=None, token=""):
    """Gives the status and the body."""
    headers = {"authorization": f"Bearer {token}"} if token else {}
    try:
        with _opener.open(urllib.request.Request(url, data, headers, method=method), timeout=20) as reply:
            return reply.status, reply.read()
    except urllib.error.HTTPError as error:
        with error:
            return error.code, error.read()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class StandIn:
    """What we use of ntfy, with its limits. `refusing` is a status that it gives to all that celldeck sends."""

    def __init__(self):
        self.port = 0
        self.events, self.refusing, self.refused = [], 0, 0
        self.authorizations = set()
        self._changed = threading.Condition()
        self._server = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), _Handler)
        self._server.stand_in, self._server.is_up = self, True
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def stop(self):
        with self._changed:
            self._server.is_up = False
            self._changed.notify_all()
        self._server.shutdown()
        self._server.server_close()

    def lose_cache(self):
        self.events = []

    def add(self, event):
        with self._changed:
            self.events.append({"id": f"m{len(self.events)}", "event": "message", **event})
            self._changed.notify_all()
            return self.events[-1]

    def follow(self, server):
        seen = 0
        while server.is_up:
            with self._changed:
                self._changed.wait_for(lambda seen=seen: len(self.events) > seen or not server.is_up)
                news, seen = self.events[seen:], len(self.events)
            yield from news


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        data = self.rfile.read(int(self.headers["content-length"]))
        if self.path != "/":
            self.reply(
                self.server.stand_in.add({"topic": self.path[1:], "message": data.decode(errors="replace")})
            )
        elif not self.refuses():
            message = json.loads(data)
            if len(data) > 8192 or len(message["message"].encode()) > 4095 or len(message["actions"]) > 3:
                self.reply({"error": "past a limit"}, 400)
            else:
                self.reply(self.server.stand_in.add(message))

    def do_DELETE(self):
        _, topic, sequence = self.path.split("/")
        if not self.refuses():
            self.reply(
                self.server.stand_in.add({"event": "message_delete", "topic": topic, "sequence_id": sequence})
            )

    def do_GET(self):
        stand_in, topic = self.server.stand_in, self.path.split("/")[1]
        is_poll = "poll=1" in self.path
        if not is_poll and self.refuses():
            return
        self.reply({"event": "open"})
        with suppress(OSError):
            for event in list(stand_in.events) if is_poll else stand_in.follow(self.server):
                if event["topic"] == topic:
                    self.wfile.write(f"{json.dumps(event)}\n".encode())

    def refuses(self):
        stand_in = self.server.stand_in
        stand_in.authorizations.add(self.headers["authorization"])
        status = stand_in.refusing
        if status:
            stand_in.refused += 1
            self.reply({"error": "the stand-in refuses"}, status)
        return status

    def reply(self, body, status=200):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(f"{json.dumps(body)}\n".encode())

    def log_message(self, *arguments):
        pass


class RealNtfy:
    """`settings` are members of its server.yml. tests/console/phone/run-ntfy installs it."""

    def __init__(self, folder, **settings):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._program = Path(os.environ["CELLDECK_NTFY"], "bin/ntfy")
        self._config, self._cache = folder / "ntfy.yml", folder / "ntfy-cache.db"
        usual = {
            "listen-http": f"127.0.0.1:{self.port}",
            "cache-file": str(self._cache),
            "visitor-request-limit-burst": 100_000,  # the tests' phone polls
        }
        self._config.write_text(json.dumps(usual | settings))

    def start(self):
        command = [self._program, "serve", "-c", self._config]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        eventually(self._is_listening)
        return self

    def stop(self):
        self._process.kill()
        self._process.wait()

    def lose_cache(self):
        for file in self._cache.parent.glob(f"{self._cache.name}*"):
            file.unlink()

    def manage(self, command, *arguments):
        """Runs one of ntfy's commands for users, tokens and access. Gives what it printed."""
        ran = subprocess.run(
            [self._program, command, "-c", self._config, *arguments],
            env={"NTFY_PASSWORD": "only-for-this-test"},
            capture_output=True,
            text=True,
            check=True,
        )
        return ran.stdout + ran.stderr

    def _is_listening(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True


class Phone:
    def __init__(self, url, token=""):
        self.url, self._token = url, token

    @property
    def events(self):
        """All that the server holds for the topic."""
        status, body = call(f"{self.url}/json?poll=1", token=self._token)
        assert status == 200, body
        return [event for event in map(json.loads, body.splitlines()) if event["event"] != "open"]

    @property
    def notices(self):
        """What is on its screen, oldest first."""
        shown = {}
        for event in self.events:
            if event["event"] == "message":
                shown[event["sequence_id"]] = event
            else:
                shown.pop(event["sequence_id"], None)
        return list(shown.values())

    def showing(self, words, seconds=20):
        """Waits for a notice with these words, and gives it."""
        return eventually(lambda: [each for each in self.notices if words in each["message"]], seconds)[-1]

    def tap(self, notice, label):
        """Sends the button's own request, as the app does. Gives the status."""
        (button,) = [action for action in notice["actions"] if action["label"] == label]
        return call(button["url"], button["body"].encode(), button["method"])[0]


def labels(notice):
    return [action["label"] for action in notice.get("actions", ())]
