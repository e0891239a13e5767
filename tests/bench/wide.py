"""Every other verb and key, on small and on outsized homes: python -m tests.bench.wide [HOME...]

Uses the celldeck of this environment. For keys, the figure is the longest that the screen stood still.
"""

import asyncio
import gc
import json
import sys
import time
from functools import partial

from cells.home import Home
from cells.nachos import Memory
from cells.questions import Questions
from console.views.collecting import collect_seldom
from tests.bench import homes
from tests.bench.drivers import McpPipe, round_event, run, scratch_folder, timed
from tests.support import CELLDECK, CELLDECK_HOOK, configure
from tests.support.agents import payload
from tests.support.mcp_servers import sdk_mailbox
from tests.support.pilot import press, running, settle

VERBS = (
    "status", "sessions", "sessions --all", "board list", "doctor",
    "config get nachos", "config set nachos.prefetch_top_n 6",
    "dq list --all", "dq show 5", "dq ask Why?", "dq 5 1", "dq undo 5", "dq cancel 6", "dq note s-1 hello",
    "nachos status", "nachos sources", "nachos list", "nachos manifest", "nachos search zzz",
    "nachos rank bababa", "nachos rank debaba",
    "nachos put New --body text", "nachos recall new", "nachos remove new", "nachos history", "nachos restore new",
    "governor status", "governor report", "governor goal s-1 ship", "governor reset s-1",
    "fleet list", "fleet add w tool", "fleet forget w", "delx seal --goal g --done d --next n", "delx resume",
    "delx list",
)  # fmt: skip
KEYS = (
    "G g 1 u / 7 escape f2 G g e z ctrl+s u x u h escape m escape t b a escape / z escape "
    "f3 pageup g G / z escape f4 G f5 f6 G e / z escape , escape"
).split()


def one_huge_line(root):
    homes.small(root)
    Memory(Home(root)).put("Entry 0", "word " * 200_000)
    path = root / "nachos/memory.md"
    path.write_text("## Huge\n" + "字" * 330_000 + "\n" + path.read_text())
    with (root / "escalation-governor/reports.jsonl").open("a") as report:
        report.write("x" * 50_000_000 + "\n" + homes.report_line(1))
    return root


HOMES = {
    "small": homes.small,
    "x10": lambda root: homes.make_home(root, 10_000, 100_000, 10_000_000, 1000, 2000),
    "long": lambda root: homes.make_home(root, 30, 1000, 100, 3, 3, body_words=7000),
    "Chinese": lambda root: homes.make_home(root, 30, 20_000, 100, 3, 3, body_words=200, chinese=True),
    "one line": one_huge_line,
}


async def longest_stall(act):
    longest, work = 0, asyncio.ensure_future(act())
    while not work.done():
        started = time.perf_counter()
        await asyncio.sleep(0.002)
        longest = max(longest, time.perf_counter() - started)
    work.result()
    return longest * 1000


async def keys(root):
    def many_events():
        for number in range(1000):
            homes.write(root, "celldeck/sessions/s-1.json", {"id": "s-1", "title": f"burst {number}"})

    async def burst():
        await asyncio.to_thread(many_events)
        await settle(pilot)

    gc.collect()  # of the last home, which would be charged to a key of this one
    collect_seldom()  # as the command does
    async with running(Home(root)) as pilot:
        await pilot.pause(1)
        await settle(pilot)
        found = {
            f"key {n} {key}": await longest_stall(partial(press, pilot, key)) for n, key in enumerate(KEYS)
        }
        return found | {"1,000 file events": await longest_stall(burst)}


def measure(root):
    def in_home(*command, given=b""):
        return run(*command, "--home", root, given=given)

    home = Home(root)
    configure(home, {})
    found = {verb: in_home(CELLDECK, *verb.split()) for verb in VERBS}
    with sdk_mailbox() as mailbox:
        configure(home, {"fleet-policy": {"server_url": mailbox.url}})
        in_home(CELLDECK, "fleet", "news", "LIST_MAIL")
        mailbox.add(*map(str, range(50_000 if len(Questions(home).board().items) > 1000 else 5)))
        found["fleet news"] = in_home(CELLDECK, "fleet", "news", "LIST_MAIL")
    for name in ("SessionStart", "UserPromptSubmit"):
        event = payload(f"claude/{name}", session_id="s-1", prompt="bababa debaba")
        found[f"hook {name}"] = in_home(CELLDECK_HOOK, "claude", given=json.dumps(event).encode())
    found["hook, a round of 20 MB"] = in_home(
        CELLDECK_HOOK, "claude", given=round_event(1, "s-1", "1 ms " * 4_000_000)
    )
    with McpPipe([CELLDECK, "--home", root, "mcp"]) as server:
        for tool, arguments in (
            ("deferred_questions", {"question": "Q?"}),
            ("nachos_memory_put", {"title": "M", "body": "b"}),
            ("nachos_memory_recall", {}),
        ):
            server.call(tool, **arguments)
            found[f"MCP {tool}"] = timed(partial(server.call, tool, **arguments))
    for name, call in (("board", Questions(home).board), ("rank", partial(Memory(home).rank, "bababa"))):
        call()
        found[f"library {name}"] = timed(call)
    return found | asyncio.run(keys(root))


if __name__ == "__main__":
    with scratch_folder() as folder:
        results = {name: measure(HOMES[name](folder / name)) for name in sys.argv[1:] or HOMES}
    print(f"{'milliseconds':40}" + "".join(f"{name:>10}" for name in results))
    for what in next(iter(results.values())):
        print(f"{what:40}" + "".join(f"{found[what]:10.0f}" for found in results.values()))
