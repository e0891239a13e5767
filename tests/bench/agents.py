"""What a month of sessions costs, beside six live agents: python -m tests.bench.agents

Each row compares a home of 6,000 ended sessions with one of 200, in CPU time, taken in turns.
"""

import json
import resource
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack

from cells.agent import Session
from cells.home import Home
from tests.bench import homes
from tests.bench.drivers import Screen, scratch_folder
from tests.support import CELLDECK, CELLDECK_HOOK
from tests.support.agents import fake_agent, run_tool

SIZES = (200, 6000)
LIVE_AGENTS = 6
ROUNDS = 9
IDLE_SECONDS = 15


def make_home(root, count):
    """One session really runs, and every file that it leaves is copied for the others."""
    home = Home(homes.small(root))
    session = Session("original", home, folder="/code/cron")
    session.prompt("Sweep the logs")
    session.tool_result("Bash", {"command": "make sweep"}, "done")
    session.end()
    for path in [*root.rglob("original.*"), *home.private().rglob("original.*")]:
        text = path.read_text()
        for number in range(count):
            name = f"cron-{number}"
            path.with_stem(name).write_text(text.replace("original", name))
    return home


def start_agents(stack, home):
    agents = []
    for number in range(LIVE_AGENTS):
        agent = stack.enter_context(fake_agent(home, f"live-{number}", cwd=f"/code/busy{number}"))
        run_tool(agent, home.root.parent)
        agents.append(agent)
    return agents


def cpu_of(command, **options):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, capture_output=True, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1000


def verb(*words):
    return lambda home, agent: cpu_of([CELLDECK, "--home", home.root, *words])


def hook(event):
    def run(home, agent):
        members = agent.event(event, session_id=f"new-{time.monotonic_ns()}")
        command = [CELLDECK_HOOK, "claude", "--home", home.root]
        cpu = cpu_of(command, input=json.dumps(members).encode(), env=agent.hook_environment())
        agent.send("claude/SessionEnd", session_id=members["session_id"])
        return cpu

    return run


def start(home, agent):
    with Screen([CELLDECK, "--home", home.root]) as screen:
        screen.wait_for("Question 0", "Entry 0", "busy5")
        return sum(screen.stats.cpu_times()[:2]) * 1000


def idle(home):
    with Screen([CELLDECK, "--home", home.root]) as screen:
        screen.wait_for("busy5")
        screen.rest(5)
        return screen.idle_percent(IDLE_SECONDS)


MEASURES = {
    "start": start,
    "status": verb("status"),
    "sessions": verb("sessions"),
    "sessions show": verb("sessions", "show", "live-1"),
    "hook, a session's start": hook("claude/SessionStart"),
    "hook, a round": hook("claude/PostToolBatch"),
}


def main(scratch, wanted):
    with ExitStack() as stack:
        made = [make_home(scratch / f"home-{size}", size) for size in SIZES]
        agents = [start_agents(stack, home)[0] for home in made]
        for name, measure in MEASURES.items():
            if wanted and name.split(",")[0] not in wanted:
                continue
            turns = [list(map(measure, made, agents)) for _ in range(ROUNDS)]
            few, many = map(statistics.median, zip(*turns, strict=True))
            print(f"{name:24} {few:5.0f} ms {many:5.0f} ms  {many / few:.2f} times", flush=True)
        if not wanted or "idle" in wanted:
            print(f"{'idle':24}", *(f"{idle(home):5.2f} % " for home in made))


if __name__ == "__main__":
    with scratch_folder() as folder:
        main(folder, sys.argv[1:])
