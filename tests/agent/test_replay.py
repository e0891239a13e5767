import json
import shutil
from pathlib import Path

import pytest

from cells.agent import replay_runs
from cells.governor import CycleSettings, GovernorSettings, Limits
from cells.home import BadInput, Refusal

RECORDED = Path(__file__).parents[1] / "fixtures" / "transcripts"
EAGER = Limits(GovernorSettings(consecutive_errors=2), CycleSettings())


def trips(path, limits=None):
    runs = replay_runs(path, limits or Limits(GovernorSettings(), CycleSettings()))
    return [[trip.at for trip in run.trips] for run in runs]


def write_lines(path, rows):
    path.write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, rows)))
    return path


def failed(number, **members):
    return {"tool": "x", "arguments": {"n": number}, "result": "no", "failed": True, **members}


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([], []),
        ([failed(n, failed=n != 3) for n in range(7)], [3, 7]),
        ([failed(n, failed=None, exit_code=2) for n in range(3)], [3]),
        ([failed(n, round=n // 2) for n in range(6)], [6]),
        ([failed(n, after_prompt=n == 2) for n in range(5)], [5]),
        ([failed(n, not_run=True, result="Sibling tool call errored") for n in range(5)], []),
        ([failed(n, not_run=True, result="No such tool") for n in range(3)], [3]),
    ],
)
def test_a_recorded_run(tmp_path, calls, expected):
    assert trips(write_lines(tmp_path / "runs", [{"id": "a", "calls": calls}])) == [expected]


@pytest.mark.parametrize(
    ("client", "calls", "expected"), [("claude", 11, []), ("codex", 9, [4, 7]), ("gemini", 7, [4])]
)
def test_a_clients_transcript(client, calls, expected):
    (run,) = replay_runs(RECORDED / f"{client}.jsonl", EAGER)
    assert (run.calls, [trip.at for trip in run.trips]) == (calls, expected)


def test_in_claude_codes_transcript_a_prompt_starts_again_and_a_refusal_is_left_out(tmp_path):
    def turn(number, text):
        use = {"type": "tool_use", "id": f"t{number}", "name": "Bash", "input": {"command": f"make {number}"}}
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": text, "is_error": True}
        blocks = (("assistant", use), ("user", result))
        return [{"type": kind, "sessionId": "s", "message": {"content": [block]}} for kind, block in blocks]

    prompt = {"type": "user", "sessionId": "s", "message": {"content": "Try again"}}
    rows = [{"type": "summary"}, *turn(1, "Exit code 2"), *turn(2, "Exit code 2"), prompt]
    for number, text in enumerate(["boom", "The user doesn't want to proceed", "boom", "boom"], 3):
        rows += turn(number, text)
    assert trips(write_lines(tmp_path / "t", rows)) == [[6]]


def test_codexs_exit_status_is_read_from_the_text_when_there_is_no_item(tmp_path):
    lines = (RECORDED / "codex.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "t").write_text("".join(line for line in lines if "item_completed" not in line))
    assert trips(tmp_path / "t", EAGER) == [[4, 7]]


def test_geminis_transcript_may_be_one_object(tmp_path):
    header, *messages = map(json.loads, (RECORDED / "gemini.jsonl").read_text().splitlines())
    (tmp_path / "session-1.json").write_text(json.dumps({**header, "messages": messages}, indent=2))
    assert trips(tmp_path, EAGER) == [[4]]


def test_a_live_transcripts_half_written_line_is_passed_over(tmp_path):
    (tmp_path / "t").write_text((RECORDED / "codex.jsonl").read_text() + '{"payload": {"call_id"')
    assert trips(tmp_path / "t", EAGER) == [[4, 7]]


def test_a_folders_bad_file_is_an_error_after_the_others_are_replayed(tmp_path):
    shutil.copytree(RECORDED, tmp_path / "deep" / "er")
    recorded = len(list(replay_runs(RECORDED, EAGER)))
    (tmp_path / "a.jsonl").write_text('{"other": 1}\n')
    runs = []
    with pytest.raises(BadInput, match=r"line 1 of .*a\.jsonl is neither a run"):
        runs.extend(replay_runs(tmp_path, EAGER))
    assert len(runs) == recorded >= 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "holds no runs"),
        (b'{"type": "summary"}\n', "holds no runs"),
        (b'{"calls": []}', "neither a run"),
        (b'{"type": "event", "data": 1}', "transcript of Claude Code, Codex"),
        (b'{"id": 1, "calls": [1]}', "not an object"),
        (b"[]", "not a JSON object"),
        (b'{"type": "summary"}\n{oops\n', "line 2 of .* is not JSON"),
        (b"[" * 100_000, "not JSON"),
    ],
    ids=range(8),
)
def test_input_that_cannot_be_read_is_an_error(tmp_path, content, cause):
    (tmp_path / "t").write_bytes(content)
    with pytest.raises(Refusal, match=cause):
        trips(tmp_path / "t")


@pytest.mark.parametrize("name", ["opencode.json", "hermes.jsonl"])
def test_an_exported_session_replays(name):
    assert trips(RECORDED.parent / "exports" / name) == [[4]]
