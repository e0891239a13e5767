"""What celldeck costs inside the real clients, and how fast the board is:

    tests/clients/run python -m tests.bench.clients [CLIENT...] [PART...]

The parts are hooks, board, alone and crowd. Each home has 1,000 entries and 200 questions.
"""

import io
import itertools
import json
import random
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

from cells.governor import Governor
from cells.home import Home
from cells.home.faults import recent_faults
from cells.home.sessions import Sessions
from tests.bench.homes import make_home, words
from tests.clients.rig import open_rig
from tests.clients.steps import Parallel, Say, Shell
from tests.support import FIXTURES, eventually

HOOK_SECONDS, ROUNDS_A_TURN, DIALOGS = 60, 3, 5
CROWD, CROWD_ROUNDS, CROWD_CALLS = 30, 2, 4
WIDEST_RANGE = 1.0  # of a ratio that is still worth giving
NONE, BARE, OURS = "none", "bare", "ours"
BARE_PYTHON = shlex.join([sys.executable, "-c", "pass"])


class Hooks(NamedTuple):
    file: str
    prompt_event: str
    tool_event: str  # where the bare hook goes
    round_event: str  # where ours is
    round_target: float


HOOKS = {
    "claude": Hooks(".claude/settings.json", "UserPromptSubmit", "PostToolUse", "PostToolBatch", 1.3),
    "codex": Hooks(".codex/hooks.json", "UserPromptSubmit", "PostToolUse", "PostToolUse", 1.3),
    "gemini": Hooks(".gemini/settings.json", "BeforeAgent", "AfterTool", "AfterTool", 2.0),
}


@contextmanager
def connected_agent(name):
    with tempfile.TemporaryDirectory() as folder:
        root, user = Path(folder, "home"), Path(folder, "user")
        user.mkdir()
        make_home(root, questions=200, memories=1000, lines=100, watches=0, sessions=20)
        with open_rig(Home(root), user) as rig:
            agent = rig.agent(name)
            agent.connect()
            yield agent
            assert not recent_faults(rig.home), recent_faults(rig.home)


def calls_counted(home):
    """Those of the real agents, and not of the home's made-up sessions."""
    governor = Governor(home)
    real = [session.id for session in Sessions(home).all().values() if session.folder.endswith("/user/shop")]
    return sum(governor.state(session).tool_calls for session in real)


def row(label, figure, target, is_met, details):
    return f"{label:38} {figure:>9}  target {target:>6}: {'met' if is_met else 'MISSED':6}  {details}"


def hooks(name):
    """What our hooks add, over what one `python -c pass` hook adds.

    The client runs three times over: with no hooks, with the bare hook, and as `connect` sets it up. All three
    have our MCP server. They take turns, so that a change in the machine's load falls on all alike. A round is
    the time between two requests to the model, and a prompt is the time from Enter to the first.
    """
    chance = random.Random(3)
    prompts, rounds = {NONE: [], BARE: [], OURS: []}, {NONE: [], BARE: [], OURS: []}
    with ExitStack() as running:
        agents = {setup: running.enter_context(connected_agent(name)) for setup in prompts}
        with ThreadPoolExecutor() as starting:
            list(starting.map(start_with, agents.values(), agents))
        deadline = time.monotonic() + HOOK_SECONDS
        while time.monotonic() < deadline:
            number, prompt = len(prompts[OURS]), words(chance, 6)
            for agent in agents.values():
                agent.type_in(prompt)
            time.sleep(0.3)  # Enter that comes with the text is taken for part of a paste
            for setup in chance.sample(list(agents), len(agents)):
                prompt_time, round_times = timed_turn(agents[setup], prompt, number)
                prompts[setup].append(prompt_time)
                rounds[setup] += round_times
        assert calls_counted(agents[OURS].rig.home) == len(rounds[OURS]) + 1, (
            "our hooks did not count every call"
        )
    yield added_row(f"{name}: a round", rounds, HOOKS[name].round_target)
    yield added_row(f"{name}: a prompt", prompts, 1.5)


def start_with(agent, setup):
    places = HOOKS[agent.name]
    settings = json.loads((agent.user / places.file).read_text())
    if setup == NONE:
        settings["hooks"] = {}
    if setup == BARE:
        groups = [{"hooks": [{"type": "command", "command": BARE_PYTHON}]}]
        settings["hooks"] = {places.prompt_event: groups, places.tool_event: groups}
    (agent.user / places.file).write_text(json.dumps(settings))
    agent.start(*agent.unattended).prompt("Warm up", Shell("echo warm"), Say("It is warm."))
    agent.shows("It is warm.")


def timed_turn(agent, prompt, number):
    """Submits the prompt that was typed. Gives the seconds that it took, and those of each round."""
    has_ended = threading.Event()
    steps = [Shell(f"echo {number} {step}") for step in range(ROUNDS_A_TURN)]
    script = agent.rig.model.script(
        agent, prompt, [*steps, Say(f"Turn {number} is over.", first=has_ended.set)]
    )
    pressed = time.monotonic()
    agent.terminal.press("Enter")
    assert has_ended.wait(60)  # looking at the screen meanwhile would slow the client
    agent.shows(f"Turn {number} is over.")
    time.sleep(0.1)  # for the hooks of the turn's end
    return script.times[0] - pressed, [end - start for start, end in itertools.pairwise(script.times)]


def added(times):
    base = median(times[NONE])
    return median(times[OURS]) - base, median(times[BARE]) - base


def added_row(label, times, target):
    """The range says how far the figure can be trusted: it holds 80% of the ratios of resampled times."""
    chance, ratios = random.Random(1), []
    for _ in range(500):
        ours, bare = added({setup: chance.choices(all, k=len(all)) for setup, all in times.items()})
        ratios.append(ours / max(bare, 0.001))
    low, *_, high = quantiles(ratios, n=10)
    ours, bare = added(times)
    details = (
        f"{low:.1f} to {high:.1f}; ours adds {ours * 1000:.0f} ms and the bare hook {bare * 1000:.0f} ms "
        f"to {median(times[NONE]) * 1000:.0f} ms; {len(times[OURS])} of each"
    )
    if bare <= 0 or high - low > WIDEST_RANGE:
        return f"{label:38} too noisy to tell: {details}"
    return row(label, f"{ours / bare:.2f}×", f"{target}×", ours <= target * bare, details)


def board(name):
    """From the dialog in its own terminal to its row in the console, and from `1` there to the command's effect."""
    with connected_agent(name) as agent:
        console = agent.rig.console()
        agent.start()
        times = [timed_dialog(agent, console, number) for number in range(DIALOGS)]
    listed, since_reply, answered = zip(*times, strict=True)
    yield (
        latency_row(f"{name}: a dialog to the board", listed)
        + f"; {median(since_reply) * 1000:.0f} ms after the model's reply"
    )
    yield latency_row(f"{name}: a key to the command run", answered)


def latency_row(label, seconds):
    middle = median(seconds) * 1000
    details = f"from {min(seconds) * 1000:.0f} to {max(seconds) * 1000:.0f} ms"
    return row(label, f"{middle:.0f} ms", "250 ms", middle <= 250, details)


def timed_dialog(agent, console, number):
    made = agent.project / f"made-{number}"
    with agent.rig.held(Shell(f"touch {made.name}", asks=True)) as step:
        agent.prompt(f"Make file {number}", step, Say(f"File {number} is there."))
        time.sleep(1)  # Codex holds its dialog back for a second after a key
    replied = time.monotonic()
    shown, listed = first_times(agent.has_dialog, lambda: f"Run touch {made.name}" in console.screen())
    console.press("g")
    time.sleep(1.2)  # a key is ignored on a row that has just arrived
    pressed = time.monotonic()
    console.press("1")
    (done,) = first_times(made.exists)
    agent.shows(f"File {number} is there.")
    return listed - shown, listed - replied, done - pressed


def first_times(*checks):
    """When each check first held. They are tried in turn, so all are late by about the same."""
    times = {}

    def all_have_held():
        for check in checks:
            if check not in times and check():
                times[check] = time.monotonic()
        return len(times) == len(checks)

    eventually(all_have_held)
    return [times[check] for check in checks]


def alone(name):
    """The command that `connect` wrote, on a recorded event, with no server to pass it to."""
    event_name = HOOKS[name].round_event
    event = json.loads((FIXTURES / f"hook-payloads/{name}/{event_name}.json").read_text())
    with connected_agent(name) as agent:
        settings = json.loads((agent.user / HOOKS[name].file).read_text())
        commands = {OURS: settings["hooks"][event_name][0]["hooks"][0]["command"], BARE: BARE_PYTHON}
        times = {OURS: [], BARE: []}
        for number, setup in itertools.product(range(11), commands):
            data = json.dumps(event).replace('"tool_use_id": "', f'"tool_use_id": "{number}').encode()
            started = time.monotonic()
            subprocess.run(
                commands[setup], shell=True, input=data, env=agent.rig.environment, capture_output=True
            )
            times[setup].append(time.monotonic() - started)
    ours, bare = median(times[OURS]), median(times[BARE])
    details = f"{ours * 1000:.0f} ms, and bare Python {bare * 1000:.0f} ms"
    yield row(f"{name}: the hook with no server", f"{ours / bare:.2f}×", "10×", ours <= 10 * bare, details)


def crowd(name):
    """Headless agents in one home. The model holds each round back until all of them have come to it."""
    together = threading.Barrier(CROWD, timeout=150)

    def work(agent, number):
        rounds = [
            Parallel([Shell(f"echo {round} {call}") for call in range(CROWD_CALLS)], first=together.wait)
            for round in range(CROWD_ROUNDS)
        ]
        agent.run(f"Job {number} of many", *rounds)

    with connected_agent(name) as first, ThreadPoolExecutor(CROWD) as working:
        agents = [first.rig.agent(name) for _ in range(CROWD)]
        list(working.map(work, agents, range(CROWD)))
        counted = calls_counted(first.rig.home)
    made = CROWD * CROWD_ROUNDS * CROWD_CALLS
    details = f"{CROWD_ROUNDS} rounds of {CROWD_CALLS} parallel calls each"
    yield row(f"{name}: {CROWD} agents, calls counted", str(counted), str(made), counted == made, details)


def chosen(words):
    """Pairs of a part and a client. Unless both are named, only Codex has a crowd: it runs a hook for each call."""
    parts = {part.__name__: part for part in (hooks, board, alone, crowd)}
    unknown = set(words) - set(parts) - set(HOOKS)
    if unknown:
        sys.exit(f"{unknown.pop()} is none of: {', '.join([*HOOKS, *parts])}")
    names = [word for word in words if word in HOOKS]
    for name, part in itertools.product(names or HOOKS, [word for word in words if word in parts] or parts):
        if part != "crowd" or name == "codex" or (names and part in words):
            yield parts[part], name


if __name__ == "__main__":
    for measure, client in chosen(sys.argv[1:]):
        screens = io.StringIO()
        try:
            with redirect_stdout(screens):
                rows = list(measure(client))
        except (AssertionError, subprocess.TimeoutExpired) as failure:
            rows = [f"{client}: {measure.__name__} FAILED: {failure}", screens.getvalue()]
        print(*rows, sep="\n", flush=True)
