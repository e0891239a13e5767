"""A small MCP server over stdio, run as a program: `stdio_server.py ANSWER-FILE [HABIT...]`.

Its tool `read` answers with the file's text. `environment` answers with its variables, folder and arguments.
"""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

TOOLS = [
    {
        "name": "read",
        "description": "Read the file.",
        "inputSchema": {"type": "object", "properties": {"folder": {"type": "string"}}},
    },
    {"name": "environment", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}},
    {"name": "erase", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": False}},
]


def command(answer_file, *habits):
    return [sys.executable, "-I", "-S", __file__, str(answer_file), *habits]


def command_line(answer_file, *habits):
    return shlex.join(command(answer_file, *habits))


def _result(request, answer_file, habits):
    if request["method"] == "initialize":
        about = {"name": "stand-in", "version": "1"}
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}
    if request["method"] == "server/discover" and "modern" in habits:
        caching = {"ttlMs": 0, "cacheScope": "public"}
        return {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}, **caching}
    if request["method"] == "tools/list":
        return {"tools": TOOLS}
    if request["method"] != "tools/call":
        sys.exit(f"unknown method {request['method']}")
    if "hangs" in habits:
        time.sleep(120)
    if request["params"]["name"] == "environment":
        text = json.dumps({"variables": dict(os.environ), "folder": os.getcwd(), "arguments": habits})
    else:
        text = answer_file.read_text()
    return {"content": [{"type": "text", "text": text}]}


def _serve(answer_file, habits):
    processes = [os.getpid()]
    if "stubborn" in habits:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if "spawns" in habits:
        processes.append(subprocess.Popen(["sleep", "120"]).pid)
    if "detaches" in habits:
        processes.append(subprocess.Popen(["sleep", "120"], start_new_session=True).pid)
    answer_file.with_suffix(".pids").write_text(json.dumps(processes))
    if "dies" in habits:
        sys.exit(f"Error: the key {os.environ.get('KEY')} was refused")
    if "quiet" not in habits:
        print("A banner that is not JSON", flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            reply = {"jsonrpc": "2.0", "id": request["id"]}
            if request["method"] == "initialize" and "modern" in habits:
                reply["error"] = {"code": -32601, "message": "Method not found"}
            else:
                reply["result"] = {"resultType": "complete", **_result(request, answer_file, habits)}
            print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    _serve(Path(sys.argv[1]), sys.argv[2:])
