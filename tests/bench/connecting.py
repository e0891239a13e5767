"""CPU time to add our server to a large ~/.claude.json, over parsing and dumping that file.

    python -m tests.bench.connecting

The edit has to fit between two of Claude Code's own writes.
"""

import json
import time
from pathlib import Path

from cells.home.jsonc import set_value

RUNS = 5


def best_milliseconds(work):
    times = []
    for run in range(RUNS):
        start = time.process_time()
        work(run)
        times.append(time.process_time() - start)
    return 1000 * min(times)


def main():
    history = [{"display": "an earlier prompt " * 3, "number": number} for number in range(12)]
    projects = {f"/code/{number}": {"history": history} for number in range(1300)}
    data = json.dumps({"projects": projects}, indent=2).encode()
    address = ("mcpServers", "celldeck")
    # Each run has other bytes, so that no parse comes from the cache.
    edit = best_milliseconds(lambda run: set_value(data + b" " * run, address, {"command": "x"}, Path("f")))
    plain = best_milliseconds(lambda run: json.dumps(json.loads(data), indent=2))
    print(f"{len(data) / 1e6:.1f} MB: edit {edit:.0f} ms, load and dump {plain:.0f} ms, {edit / plain:.2f}×")


if __name__ == "__main__":
    main()
