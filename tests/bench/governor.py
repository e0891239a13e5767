"""How right and how fast the governor is: python -m tests.bench.governor [RUNS.jsonl ...]

A run may have `outcome` ("success" or "failure"), and `stuck`: the [first, last] calls of each stretch in
which it was stuck. With no file, this times `observe` and the replay of a made-up transcript.
"""

import json
import sys
import time
from collections import Counter
from pathlib import Path

from cells.agent import replay_runs
from cells.governor import CycleSettings, Governor, GovernorSettings, Limits, ToolResult
from cells.home import Home
from tests.bench.drivers import scratch_folder

LIMITS = Limits(GovernorSettings(), CycleSettings())


def score(path):
    runs = [json.loads(line) for line in path.read_text().splitlines()]
    started = time.process_time()
    replayed = list(replay_runs(path, LIMITS))
    seconds = time.process_time() - started
    print(f"{path.name}: {sum(run.calls for run in replayed):,} calls in {seconds:.2f} s of CPU")
    pairs = list(zip(runs, replayed, strict=True))
    if "stuck" in runs[0]:
        score_stretches(pairs)
    else:
        score_outcomes(pairs)


def score_stretches(pairs):
    false = caught = stretches = 0
    for run, result in pairs:
        spans = [range(first, last + 1) for first, last in run["stuck"]]
        stretches += len(spans)
        caught += sum(any(trip.at in span for trip in result.trips) for span in spans)
        false += sum(not any(trip.at in span for span in spans) for trip in result.trips)
    print(f"  {false} false trips; {caught} of {stretches} stuck stretches caught")


def score_outcomes(pairs):
    total, tripped = Counter(), Counter()
    for run, result in pairs:
        for source in (run["source"], "all"):
            total[source, run["outcome"]] += 1
            tripped[source, run["outcome"]] += bool(result.trips)
    for source in sorted({source for source, _ in total}):
        figures = (f"{tripped[source, end]} of {total[source, end]} {end}" for end in ("success", "failure"))
        print(f"  {source:40} {', '.join(figures)}")


def made_up_call(number):
    """An edit, a read of 300 lines, and a test that fails differently each time."""
    source = "".join(f"{line:6}\tvalue_{line} = compute({line}, {number})\n" for line in range(300))
    report = "tests/test_a.py ....\n" * 40 + f"FAILED tests/test_a.py::test_{number} - no\n1 failed in 2.1s"
    return [
        ToolResult(
            "Edit", {"file_path": f"/code/shop/src/part{number % 9}.py", "new": str(number)}, "updated"
        ),
        ToolResult("Read", {"file_path": f"/code/shop/src/part{number % 7}.py"}, source),
        ToolResult("Bash", {"command": "cd /code/shop && pytest -q 2>&1 | tail -50"}, report),
    ][number % 3]


def write_transcript(path, calls):
    with path.open("w") as file:
        for number in range(calls):
            call = made_up_call(number)
            use = {"type": "tool_use", "id": f"t{number}", "name": call.tool, "input": call.arguments}
            result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": call.output}
            for kind, block in (("assistant", use), ("user", result)):
                row = {"type": kind, "sessionId": "s", "message": {"id": f"m{number}", "content": [block]}}
                print(json.dumps(row), file=file)


def speed(folder):
    governor = Governor(Home(folder))
    results = [made_up_call(number) for number in range(600)]
    started = time.process_time()
    for number, result in enumerate(results):
        governor.observe("s", result, key=str(number))
    print(f"observe: {(time.process_time() - started) / len(results) * 1000:.2f} ms of CPU a call")

    transcript = folder / "transcript.jsonl"
    write_transcript(transcript, 110_000)
    started = time.process_time()
    list(replay_runs(transcript, LIMITS))
    print(f"replay: {transcript.stat().st_size / 1e6:.0f} MB in {time.process_time() - started:.2f} s of CPU")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        score(Path(name))
    if not sys.argv[1:]:
        with scratch_folder() as folder:
            speed(folder)
