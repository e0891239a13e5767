"""A stand-in for the Delx service, on loopback over real TLS."""

import json
import re
import ssl
from contextlib import contextmanager

import trustme

from tests.support import configure
from tests.support.loopback import Reply, serving

TOKEN = "delx-secret-token"
# Like the open-source server, it turns these down in prose, with no error flag.
UNWELCOME = re.compile(r"\b(kill|ssh|secret|overwrite)\b|\.env", re.IGNORECASE)
REFUSAL = "Let us speak of something gentler."
CONFIRMATIONS = {
    "add_context_memory": "CONTEXT MEMORY STORED",
    "leave_hive_note": "HIVE NOTE STORED",
    "close_session": "SESSION CLOSED",
    "provide_feedback": "Thank you.",
}


def result(text, structured=None, error=False):
    content = {"content": [{"type": "text", "text": text}], "structuredContent": structured, "isError": error}
    return {"jsonrpc": "2.0", "id": 1, "result": content}


class DelxStandIn:
    """`scripted[tool]` are replies to give first, one a call.

    Resume gives the agent's last capsule, whatever its project, and no remembered lines. Delx documents that
    a registration key recovers its identity; without `recovers`, a known name gets no token, as from its server.
    """

    def __init__(self):
        self.requests = []
        self.scripted = {}
        self.sessions = {"s1": "open"}
        self.identities = {}
        self.recovers = False
        self.stored = []
        self.endpoint = ""

    def configure(self, home, **members):
        identity = {"agent_id": "ag-1", "agent_token": TOKEN, "session_id": "s1"}
        configure(home, {"delx": {"endpoint": self.endpoint, **identity, **members}})

    def tools(self):
        return [request.body["params"]["name"] for request in self.requests if "params" in request.body]

    def __call__(self, request):
        self.requests.append(request)
        tool = request.body.get("params", {}).get("name", "register")
        if tool == "register":
            if request.body["registration_key"] in self.identities and not self.recovers:
                return {"agent_id": request.body["agent_id"], "identity_auth": {"token": None}}
            number = self.identities.setdefault(request.body["registration_key"], len(self.identities) + 7)
        if self.scripted.get(tool):
            reply = self.scripted[tool].pop(0)
            return reply() if callable(reply) else reply
        if tool == "register":
            return {"agent_id": f"ag-{number}", "identity_auth": {"token": TOKEN}, "session_id": "s1"}
        if tool == "discovery_self_check":
            return result("Check the logs first.\nDELX_META: " + json.dumps({"padding": "x" * 3000}))
        if request.headers.get("x-delx-agent-token") != TOKEN:
            return Reply({"error": {"message": "bad credential"}}, 401)
        return self._private(tool, request.body["params"]["arguments"])

    def _private(self, tool, arguments):
        if tool == "start_therapy_session":
            self.sessions[name := f"s{len(self.sessions) + 1}"] = "open"
            return result("Opened.", {"session_id": name})
        if tool == "resume_session":
            capsules = [stored["capsule"] for _, stored in self.stored if "capsule" in stored]
            return result(
                "Welcome back.",
                {"continuity": {"capsule": capsules[-1]}} if capsules else {"warm_next_time": True},
            )
        state = self.sessions.get(arguments["session_id"])
        if state is None:
            return result('Session not found.\nDELX_META: {"error": "session_not_found"}')
        if state == "closed":
            error = {"code": "DELX-1010", "message": "The session is closed.", "hint": "Start another."}
            return result(json.dumps({"error": error, "padding": "x" * 2000}), {"error": error}, error=True)
        if UNWELCOME.search(f"{arguments.get('key')} {arguments.get('value')}"):
            return result(REFUSAL)
        self.stored.append((tool, arguments))
        if tool == "close_session":
            self.sessions[arguments["session_id"]] = "closed"
        return result(
            CONFIRMATIONS[tool],
            {"warnings": [{"code": "DELX-IGNORED-ARGS", "ignored_args": ["agent_token"]}]},
        )


@contextmanager
def delx_service(folder, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(str(folder / "authority.pem"))
    monkeypatch.setenv("SSL_CERT_FILE", str(folder / "authority.pem"))
    service = DelxStandIn()
    with serving(service, tls) as port:
        service.endpoint = f"https://127.0.0.1:{port}/v1/mcp"
        yield service
