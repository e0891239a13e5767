"""Input past a limit is refused by name, by a process that could not hold it."""

import os
import resource
import subprocess
import sys

import pytest

from tests.support import CELLDECK

CAP = 400 << 20
HUGE = 2 << 30

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")


def capped(home, *arguments, **options):
    return subprocess.run(
        [CELLDECK, "--home", home.root, *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
        capture_output=True,
        text=True,
        **options,
    )


@pytest.mark.parametrize(
    ("name", "verb"),
    [
        ("deferred-questions/questions.json", "dq ask Why?"),
        ("nachos/memory.md", "nachos put T --body b"),
        ("config.jsonc", "dq"),
    ],
)
def test_a_file_past_its_limit(sample, name, verb):
    os.truncate(sample.root / name, HUGE)
    ran = capped(sample, *verb.split())
    assert (ran.returncode, ran.stderr.count("\n")) == (1, 1)
    assert f"{name} is over the limit" in ran.stderr
    assert (sample.root / name).stat().st_size == HUGE


def test_an_endless_entry(sample):
    with open("/dev/zero", "rb") as endless:
        assert "limit of 1 MB" in capped(sample, "nachos", "put", "T", stdin=endless).stderr


def test_a_report_line_past_its_limit_is_skipped(sample):
    path = sample.root / "escalation-governor/reports.jsonl"
    lines = path.read_bytes()
    os.truncate(path, CAP + len(lines))
    with path.open("ab") as report:
        report.write(b"\n" + lines)
    ran = capped(sample, "governor", "report")
    assert (ran.stdout.count("\n"), ran.stderr) == (6, "skipped a line over the limit of 1 MB\n")
