"""Each client's results, from events recorded with the transcript as it stood when each hook ran."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cells.agent.clients.claude import results as claude
from cells.agent.clients.codex import results as codex
from cells.agent.clients.gemini import results as gemini

RECORDED = Path(__file__).parents[1] / "fixtures" / "transcripts"


def recorded_rounds(client, module, tmp_path):
    """For each round, how each of its calls ended."""
    lines = (RECORDED / f"{client}.jsonl").read_text().splitlines(keepends=True)
    transcript, results = tmp_path / "transcript", {}
    for hook in map(json.loads, (RECORDED / f"{client}.events").read_text().splitlines()):
        transcript.write_text("".join(lines[: hook["lines_written"]]))
        results.update(module.results_of({**hook["event"], "transcript_path": str(transcript)}))
    rounds = {}
    for result in results.values():
        rounds.setdefault(result.round, []).append(result)
    assert all(result.round_size == len(rounds[result.round]) for result in results.values())
    return [[ending(result) for result in calls] for calls in rounds.values()]


def ending(result):
    if result.not_run:
        return "not run"
    if result.stopped:
        return "stopped"
    if result.failed:
        return result.exit_code or "failed"
    return "ok"


def test_claude_codes_rounds(tmp_path):
    first, *rest = recorded_rounds("claude", claude, tmp_path)
    assert first[:3] == [2, 2, "failed"]
    assert rest == [["failed"], ["stopped", "stopped"], ["ok"], [1, "ok"], ["failed"]]


def test_codexs_rounds_hold_the_failures_that_fired_no_hook(tmp_path):
    assert recorded_rounds("codex", codex, tmp_path) == [
        [2, 2, 2],
        [2],
        ["ok"],
        ["failed"],
        [3],
        ["failed"],
        ["ok"],
    ]


def test_geminis_rounds(tmp_path):
    assert recorded_rounds("gemini", gemini, tmp_path) == [["failed", 2, 2], [2], ["ok"], ["ok"]]


@pytest.mark.parametrize(
    ("tool", "response", "expected"),
    [
        ("Bash", "Error: only a line of output", "ok"),
        ("Bash", "Exit code 0", "ok"),
        ("Bash", "Exit code 137\n[Request interrupted by user for tool use]", "stopped"),
        (
            "Bash",
            "<tool_use_error>Cancelled: parallel tool call Bash(make) errored</tool_use_error>",
            "not run",
        ),
        ("Read", "<tool_use_error>Sibling tool call errored</tool_use_error>", "not run"),
        ("Read", "     1\tFile does not exist.", "ok"),
        ("Read", "EISDIR: illegal operation on a directory", "failed"),
        ("Edit", "The user doesn't want to proceed with this tool use.", "stopped"),
        ("mcp__db__query", [{"type": "text", "text": "Error rates are low"}], "ok"),
        ("mcp__db__query", '{"rows": 1}', "ok"),
        ("mcp__db__query", "no such table", "failed"),
    ],
)
def test_claude_codes_wording(tool, response, expected):
    ((_, result),) = claude.results_of({"tool_calls": [{"tool_name": tool, "tool_response": response}]})
    assert ending(result) == expected


def test_codexs_failed_mcp_call_is_found_at_any_event(tmp_path):
    item = {"type": "McpToolCall", "id": "c", "server": "db", "tool": "query", "status": "failed"}
    row = {"payload": {"type": "item_completed", "item": {**item, "error": {"message": "no such table"}}}}
    (tmp_path / "t").write_text(json.dumps(row) + "\n")
    ((key, result),) = codex.results_of({"hook_event_name": "Stop", "transcript_path": str(tmp_path / "t")})
    assert (key, result.tool, result.output, result.failed) == ("c", "mcp__db__query", "no such table", True)


@pytest.mark.parametrize(("module", "name"), [(codex, "PostToolUse"), (gemini, "AfterTool")])
def test_a_transcript_that_cannot_be_read_costs_only_the_round(module, name, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "junk").write_bytes(b'\xff"call_id""gemini"\n["call_id","gemini"]\n')
    for path in (None, "", "\0", str(tmp_path), str(tmp_path / "pipe"), str(tmp_path / "junk")):
        ((_, result),) = module.results_of(
            {"hook_event_name": name, "tool_name": "x", "transcript_path": path}
        )
        assert (result.tool, result.round) == ("x", "")


anything = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["error", "llmContent", "content", "text", "tool_response"]), inner)
    ),
    max_leaves=5,
)


@given(anything)
def test_a_response_of_any_shape_gives_text(response):
    for module, name in ((claude, "PostToolBatch"), (codex, "PostToolUse"), (gemini, "AfterTool")):
        event = {
            "hook_event_name": name,
            "tool_response": response,
            "tool_calls": [{"tool_response": response}],
        }
        ((_, result),) = module.results_of(event)
        assert isinstance(result.output, str)
