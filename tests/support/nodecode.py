"""Stand-ins for a running Nodecode: its lock, its gateway, and its way of rewriting files."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

from tests.support.loopback import Reply, serving

TOKEN = "operator-secret"
HOLD = "import fcntl, sys; fcntl.lockf(f := open(sys.argv[1], 'w'), fcntl.LOCK_EX); print(flush=True); sys.stdin.read()"
COUNTERS = (
    "errors 3, repeats 3\n"
    "  s-K3F9Q2ZA: 31 calls, 5 failed, 12 rounds, 1 escalations, tripped (12 rounds (no progress)) · goal: Ship it\n"
    "  s-8ZRLUFP8: 8 calls, 3 failed, 0 rounds, 1 escalations, clear (1 recovered)"
)


@contextmanager
def holding(home):
    """Another process holds the home's lock, as Nodecode does."""
    home.root.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-c", HOLD, str(home.root / "history.db.lock")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield


class GatewayStandIn:
    def __init__(self):
        self.requests = []
        self.health = {"ok": True, "component": "gateway"}
        self.slash_text = None
        self.delay = 0

    def __call__(self, request):
        self.requests.append(request)
        time.sleep(self.delay)
        if request.path == "/healthz":
            return self.health
        if request.headers.get("authorization") != f"Bearer {TOKEN}":
            return Reply({"error": {"code": "unauthorized", "message": "no"}}, 401)
        if request.path.startswith("/api/gateway/sessions"):
            return [
                {
                    "id": "s-K3F9Q2ZA",
                    "title": "Move the orders",
                    "working_directory": "/srv/shop",
                    "parent_id": False,
                }
            ]
        verb = request.body.get("line", "").removeprefix("/escalation-governor").split()[:1]
        texts = {
            "goal": "escalation governor: the packet of s now says so",
            "reset": "escalation governor: forgot 2",
        }
        return {"text": self.slash_text or (texts[verb[0]] if verb else COUNTERS)}

    def bodies(self):
        return [request.body for request in self.requests if request.body]


@contextmanager
def running_nodecode(home):
    gateway = GatewayStandIn()
    with holding(home), serving(gateway) as port:
        (home.root / "history.db.owner").write_text(json.dumps({"pid": 1, "port": port}))
        (home.root / "operator-token").write_text(f"{TOKEN}\n")
        yield gateway


def replace_without_lock(path, data):
    temporary = path.with_name(f".nodecode-{os.getpid()}-{time.monotonic_ns()}")
    temporary.write_bytes(data)
    temporary.replace(path)
