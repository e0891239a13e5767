"""Each client's transcript at 500 MB, through each interface: python -m tests.bench.transcripts [CLIENT...]

A transcript is a recorded one, repeated, so it has far more calls for its size than a real one. A "long" one ends
in lines of 4 MB, as screenshots make them, and a "one line" one in a single line.
"""

import json
import os
import subprocess
import sys
import time

from cells.agent import Agents
from cells.home import AgentRecords, Home
from tests.bench.drivers import Screen, run, scratch_folder, timed
from tests.support import CELLDECK, CELLDECK_HOOK, FIXTURES
from tests.support.agents import fake_agent

MEGABYTE = 1_000_000
# For each client, an event after which its hook may read the transcript.
EVENTS = {
    "claude": "claude/PostToolBatch",
    "codex": "codex/PostToolUse",
    "gemini": "gemini/AfterTool",
    "qwen": "qwen/PostToolBatch",
    "copilot": "copilot/PostToolUse",
}
# The megabytes of recorded lines, and then how many long lines of how many megabytes.
SHAPES = {"small": (0, 0, 0), "usual": (500, 0, 0), "long": (4, 124, 4), "one line": (4, 1, 496)}
COLUMNS = ("hook", "library", "sessions", "console", "replay", "its MB")


def write_transcript(path, client, recorded_megabytes, long_lines, line_megabytes):
    first, *rest = (FIXTURES / f"transcripts/{client}.jsonl").read_bytes().splitlines(keepends=True)
    body = b"".join(rest)
    with path.open("wb") as file:
        file.write(first + body)
        for _ in range(recorded_megabytes * MEGABYTE // len(body)):
            file.write(body)
        for _ in range(long_lines):
            file.writelines([b'{"image":"', *[b"A" * MEGABYTE] * line_megabytes, b'"}\n'])


def first_frame(home):
    started = time.perf_counter()
    with Screen([CELLDECK, "--home", home.root, "--only", "agents"]) as screen:
        screen.wait_for("busy")
        return (time.perf_counter() - started) * 1000


def replay(home, path):
    """Milliseconds, and the most megabytes that it held. A line past the limit is refused, which counts too."""
    started = time.perf_counter()
    command = [CELLDECK, "--home", home.root, "governor", "replay", path]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        refusal = process.stderr.read()
        usage = os.wait4(process.pid, 0)[2]
    assert not refusal or b"over the limit" in refusal, refusal
    return (time.perf_counter() - started) * 1000, usage.ru_maxrss / 1000


def measure(home, client, path, shape):
    with fake_agent(home, cwd="/code/busy", transcript_path=str(path)) as agent:
        if client == "copilot":
            agent.environment |= {"COPILOT_CLI": "1", "COPILOT_HOME": str(path.parents[2])}
        agent.send(EVENTS[client])
        AgentRecords(home).record("s", transcript=str(path), pid=agent.process.pid, started=time.time())
        event = json.dumps(agent.event(EVENTS[client])).encode()
        hook = CELLDECK_HOOK, client, "--home", home.root
        yield min(run(*hook, given=event, env=agent.hook_environment()) for _ in range(3))
        yield min(timed(Agents(home).live) for _ in range(3))
        yield min(run(CELLDECK, "--home", home.root, "sessions", "show", "s") for _ in range(3))
        yield first_frame(home)
    if shape != "usual":  # `tests.bench.governor` replays 500 MB with outputs of a real size
        yield from replay(home, path)


if __name__ == "__main__":
    print(f"{'milliseconds':20}" + "".join(f"{column:>10}" for column in COLUMNS))
    with scratch_folder() as folder:
        path = folder / "session-state/s/events.jsonl"  # where Copilot CLI has it
        path.parent.mkdir(parents=True)
        for client in sys.argv[1:] or EVENTS:
            for shape, sizes in SHAPES.items():
                write_transcript(path, client, *sizes)
                figures = measure(Home(folder / f"{client} {shape}"), client, path, shape)
                print(f"{client:8} {shape:11}" + "".join(f"{figure:10.0f}" for figure in figures), flush=True)
