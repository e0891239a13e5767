"""Writers at once, a lock-free Nodecode, and kills. The tests run these briefly; tests/bench/stress.py at length."""

import itertools
import json
import multiprocessing
import os
import random
import re
import signal
import time
from collections import Counter
from contextlib import suppress

from cells.governor import Governor, ToolResult
from cells.home import Conflict, Home
from cells.home.slots import TEMPORARY_SUFFIX
from cells.nachos import Memory
from cells.questions import Questions
from tests.support.nodecode import holding, replace_without_lock

processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload([__name__])


def _nodecode(root, seed, stall, stop, results):
    """Rewrites the ledger and the memory as Nodecode does: whole, with no lock, now and then from a stale read."""
    chance, asked, delivered = random.Random(seed), [], []
    ledger_path, memory_path = Questions(Home(root)).path, Memory(Home(root)).path
    for turn in itertools.count():
        last = stop.is_set()
        ledger, notes = json.loads(ledger_path.read_bytes()), memory_path.read_bytes()
        for item in ledger["items"]:
            if item["state"] == "answered" and not item["delivered"]:
                item["delivered"] = int(time.time())
                delivered.append(item["answer"])
        if not last and chance.random() < 0.2:
            asked.append(f"theirs {turn}")
            now = int(time.time())
            new = {
                "id": ledger["next_id"],
                "key": asked[-1],
                "question": asked[-1],
                "created": now,
                "expires_at": now + 9999,
            }
            ledger["items"].append(
                new | {"session": "n", "state": "pending", "allow_text": True, "delivered": 0}
            )
            ledger["next_id"] += 1
        time.sleep(stall if not last and chance.random() < 0.05 else 0)
        replace_without_lock(ledger_path, json.dumps(ledger).encode())
        if turn % 3 == 0 and not last:
            replace_without_lock(memory_path, notes)
        if last:
            return results.put((asked, delivered))
        time.sleep(chance.uniform(0, stall / 5))


def beside_nodecode(root, operations, stall, seed=1):
    """What was lost, by kind; and how much there was to lose."""
    home, chance = Home(root), random.Random(seed)
    questions, memory = Questions(home), Memory(home)
    asked, said, waiting, edits = ["first"], [], [], []
    questions.ask("first", session="n")
    memory.put("First", "entry")
    stop, results = processes.Event(), processes.Queue()
    writer = processes.Process(target=_nodecode, args=(root, seed, stall, stop, results))
    with holding(home):
        writer.start()
        for number in range(operations):
            kind = chance.choice(["ask", "answer", "note", "edit"] if waiting else ["ask"])
            if kind == "ask":
                asked.append(f"ours {number}")
                waiting.append(questions.ask(asked[-1], session="n").identity)
            elif kind == "edit":
                edits.append(memory.put(f"Entry {number}", f"edit {number}").new)
            else:
                said.append(f"{kind} {number}")
                questions.answer(waiting.pop(0), said[-1]) if kind == "answer" else questions.note(
                    "n", said[-1]
                )
        questions.settle()
        stop.set()
        theirs, delivered = results.get(timeout=30)
        writer.join()
    items = Questions(home).board().items
    overwritten = set(edits) - {entry.note for entry in memory.shelf().entries}
    unflagged = overwritten - {version.note for version in memory.overwritten()}
    lost = {
        "our questions": len(set(asked) - {item.question for item in items}),
        "its questions": len(set(theirs) - {item.question for item in items}),
        "answers and notes": len(set(said) - {item.answer for item in items}),
        "delivered twice": sum(count > 1 for count in Counter(delivered).values()),
        "unflagged edits": len(unflagged),
    }
    return lost, {
        "its questions": len(theirs),
        "answers and notes": len(said),
        "overwritten edits": len(overwritten),
    }


def _one_of_many(root, name, each):
    home, won, blocks = Home(root, lock_wait=60), [], []
    questions, memory, governor = Questions(home), Memory(home), Governor(home)
    for number in range(1, each + 1):
        memory.put(f"Entry {name} {number}", "body")
        governor.observe("s", ToolResult("Read", {"path": f"{name} {number}"}))
        with suppress(Conflict):
            won.append(questions.answer(number, f"answer {number} by {name}").answer)
        with questions.deliver("s") as block:
            blocks.append(block)
    return won, re.findall(r"answer \d+ by \d+", "".join(blocks))


def writers_at_once(root, writers, each):
    home = Home(root)
    for number in range(each):
        Questions(home).ask(f"Question {number}?", session="s")
    with processes.Pool(writers) as pool:
        results = pool.starmap(_one_of_many, [(root, name, each) for name in range(writers)])
    stored = sorted(item.answer for item in Questions(home).board().finished)
    won, delivered = (sorted(itertools.chain(*part)) for part in zip(*results, strict=True))
    return {
        "entries": len(Memory(home).shelf().entries),
        "calls counted": Governor(home).state("s").tool_calls,
        "winners": len(won),
        "each delivered once": stored == won == delivered,
    }


def _write_everything(home, number):
    Questions(home).note("s", f"note {number}")
    Memory(home).put("Big", f"{number % 10}" * 20_000)
    Governor(home).observe("s", ToolResult("Bash", {"command": "x"}, failed=number % 4 > 0))


def _write_until_killed(root, started):
    started.send(None)
    for number in itertools.count():
        _write_everything(Home(root), number)


def kills(root, count, seed=1):
    """Asserts that every file is whole after each kill. Gives how many kills caught a write half done."""
    home, chance, caught = Home(root, lock_wait=0), random.Random(seed), 0
    _write_everything(home, 0)
    for _ in range(count):
        ours, theirs = processes.Pipe()
        victim = processes.Process(target=_write_until_killed, args=(root, theirs))
        victim.start()
        ours.recv()
        time.sleep(chance.uniform(0, 0.03))
        os.kill(victim.pid, signal.SIGKILL)
        victim.join()
        caught += any(root.rglob(f"*{TEMPORARY_SUFFIX}"))
        body = Memory(home).recall("big").body
        assert body == body[0] * 20_000
        assert not Questions(home).board().bad
        assert Governor(home).survey()[1] == []
        assert all(line.event != "skipped" for line in Governor(home).report.last(5))
    _write_everything(home, chance.randrange(10) + 10)  # with no wait for a lock
    assert not list(root.rglob(f"*{TEMPORARY_SUFFIX}"))
    return caught
