"""The governor beside each real client."""

from pathlib import Path

import pytest

from cells.agent import replay_runs
from cells.governor import Governor
from cells.home.agents import AgentRecords
from tests.clients.marks import needs
from tests.clients.steps import Parallel, Shell

pytestmark = pytest.mark.clients


@needs("rounds")
def test_a_round_is_one_attempt(client, home):
    client.connect()
    rounds = [Parallel([Shell(f"ls /no/{first}/{second}") for second in "wxyz"]) for first in "abc"]
    requests = client.run("Look", *rounds)
    assert [request.count("[escalation governor: 3 consecutive") for request in requests] == [0, 0, 0, 1]
    assert Governor(home).states()[0].tool_errors == 12


def test_a_test_that_outlasts_edits_trips_and_the_transcript_replays_the_same(client, home):
    client.connect()
    steps = []
    for number in range(4):
        test = (
            f"import unittest\\nclass T(unittest.TestCase):\\n def test_total(self): assert {number} > 9\\n"
        )
        steps += [
            Shell(f"printf '{test}' > test_a.py"),
            Shell("python3 -B -m unittest test_a 2>&1 | tail -20"),
        ]
    requests = client.run("Fix the total", *steps)
    assert ["The failure: test_total" in request for request in requests] == [False] * 8 + [True]

    governor = Governor(home)
    assert [line.event for line in governor.report.last(9)] == ["tripped", "cleared"]
    if client.name in ("claude", "codex", "gemini", "qwen", "copilot"):
        transcript = AgentRecords(home).get(governor.states()[0].session).transcript
        (run,) = replay_runs(Path(transcript), governor.limits)
        assert [(trip.at, trip.signal) for trip in run.trips] == [(8, "failure")]
