"""Made-up homes of any size, seeded."""

import json
import random
import shutil
import time

from tests.support import FIXTURES

SYLLABLES = "ba de ki lo mu na pe ri so tu va we xi yo za".split()
WORDS = ["".join((a, b, c)) for a in SYLLABLES for b in SYLLABLES for c in SYLLABLES]
HAN = [chr(0x4E00 + n) for n in range(2000)]
TRIP = json.loads((FIXTURES / "sample-home/escalation-governor/reports.jsonl").read_text().partition("\n")[0])


def words(chance, count, chinese=False):
    # Squaring makes a few words common and most of them rare, as in real text.
    picks = ((HAN if chinese else WORDS)[int(chance.random() ** 2 * 2000)] for _ in range(count))
    return ("" if chinese else " ").join(picks)


def entries(count, body_words=20, chinese=False):
    chance = random.Random(1)
    return [
        (
            f"Entry {n} {words(chance, 2, chinese)}",
            f"{words(chance, 8, chinese)}\n{words(chance, body_words, chinese)}",
        )
        for n in range(count)
    ]


def report_line(number, session=None):
    """A trip of two hours ago: recent enough for the Governor pane to show, and too old to ring the bell."""
    at = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(time.time() - 7200))
    members = TRIP | {"at": at, "session": session or f"s-{number % 200}", "tool_calls": number}
    return json.dumps(members, separators=(",", ":")) + "\n"


def write(root, name, content):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(content if isinstance(content, str) else json.dumps(content, ensure_ascii=False))


def make_home(root, questions, memories, lines, watches, sessions, **entry_options):
    shutil.rmtree(root, ignore_errors=True)
    chance, now = random.Random(2), int(time.time())
    write(root, "config.jsonc", (FIXTURES / "sample-home/config.jsonc").read_text())
    items = [
        {
            "id": n + 1,
            "key": f"key-{n}",
            "question": f"Question {n} {words(chance, 8)}?",
            "options": ["Yes", "No"],
            "allow_text": True,
            "session": f"s-{n % sessions}",
            "state": "pending",
            "answer": "",
            "answer_from": "",
            "created": now - 100_000 + n,
            "expires_at": now + 200_000,
            "answered_at": 0,
            "delivered": 0,
        }
        for n in range(questions)
    ]
    write(root, "deferred-questions/questions.json", {"version": 1, "next_id": questions + 1, "items": items})
    notes = enumerate(entries(memories, **entry_options))
    write(
        root,
        "nachos/memory.md",
        "".join(("" if n % 250 else f"# topic {n}\n\n") + f"## {t}\n{b}\n\n" for n, (t, b) in notes),
    )
    write(
        root,
        "escalation-governor/reports.jsonl",
        "".join(map(report_line, range(min(lines, 1000)))) * max(lines // 1000, 1),
    )
    for n in range(watches):
        seen = [f"id-{n}-{i}" for i in range(5000 if watches > 9 else 20)]
        state = {
            "version": 1,
            "tool": f"tool{n}",
            "id_field": "id",
            "updated_at": "2027-01-01T00:00:00Z",
            "seen": seen,
        }
        write(root, f"fleet-policy/watch{n}.state.json", state)
    write(root, "celldeck/governor-tripped/all-marked", "")  # as any session's start leaves it
    for n in range(sessions):
        record = {
            "id": f"s-{n}",
            "client": "claude",
            "project": f"project{n % 9}",
            "title": words(chance, 4),
            "folder": "/",
        }
        write(
            root,
            f"celldeck/sessions/s-{n}.json",
            {"version": 1, **record, "state": "idle", "last_seen": now - 7200},
        )
        attempts = [[f"Bash({words(chance, 5)})", "ok", "ok", f"{n}-{i}"] for i in range(12)]
        write(
            root,
            f"celldeck/governor/s-{n}.json",
            {"version": 1, "session": f"s-{n}", "updated": now - 7200, "attempts": attempts},
        )
    return root


def small(root):
    return make_home(root, 30, 20, 100, 3, 3)


def large(root):
    return make_home(root, 1000, 10_000, 1_000_000, 100, 200)
