"""What celldeck costs inside the clients that take a plugin, and how fast the board is:

    tests/clients/run python -m tests.bench.plugins [CLIENT...]

The method is that of `tests.bench.clients`. These clients have no command hook to compare with, so each runs
connected and not connected, and the difference is set against starting `python -c pass` by itself.
"""

import io
import random
import subprocess
import sys
import time
import timeit
from contextlib import ExitStack, redirect_stdout
from statistics import median

from tests.bench.clients import NONE, OURS, board, connected_agent, timed_turn
from tests.bench.homes import words
from tests.clients.steps import Say, Shell

PROMPTS = 9


def plugin_rows(name):
    chance = random.Random(3)
    prompts, rounds, bare = {NONE: [], OURS: []}, {NONE: [], OURS: []}, []
    with ExitStack() as running:
        agents = {setup: running.enter_context(connected_agent(name)) for setup in prompts}
        agents[NONE].rig.celldeck("disconnect", name)
        for agent in agents.values():
            agent.start().prompt("Warm up", Shell("echo warm"), Say("It is warm."))
            agent.shows("It is warm.")
        for number in range(PROMPTS):
            text = words(chance, 6)
            for agent in agents.values():
                agent.type_in(text)
            time.sleep(0.3)  # Enter that comes with the text is taken for part of a paste
            for setup in chance.sample(list(agents), len(agents)):
                prompt_time, round_times = timed_turn(agents[setup], text, number)
                prompts[setup].append(prompt_time)
                rounds[setup] += round_times
            bare.append(timeit.timeit(lambda: subprocess.run([sys.executable, "-c", "pass"]), number=1))
    return [row(f"{name}: a round", rounds, median(bare)), row(f"{name}: a prompt", prompts, median(bare))]


def row(label, times, bare):
    base = median(times[NONE])
    ours = median(times[OURS]) - base
    figures = (
        f"ours adds {ours * 1000:.0f} ms to {base * 1000:.0f} ms; bare Python takes {bare * 1000:.0f} ms"
    )
    return f"{label:38} {ours / bare:8.2f}×    {figures}"


if __name__ == "__main__":
    for client in sys.argv[1:] or ("opencode", "hermes"):
        with redirect_stdout(io.StringIO()):
            rows = [*plugin_rows(client), *board(client)]
        print(*rows, sep="\n", flush=True)
