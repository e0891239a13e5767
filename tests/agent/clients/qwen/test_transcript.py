from cells.agent import replay_runs
from cells.agent.clients.qwen.replay import TranscriptReader
from cells.agent.clients.qwen.transcript import read_progress
from cells.agent.clients.shared.transcripts import parsed
from cells.governor import Governor
from tests.support import FIXTURES

LINES = (FIXTURES / "transcripts/qwen.jsonl").read_text().splitlines(keepends=True)


def test_a_call_runs_until_its_result_is_written(tmp_path):
    path = tmp_path / "chat.jsonl"
    path.write_text("".join(LINES[:2]))
    progress = read_progress(str(path))
    assert (progress.tool, progress.model, progress.tokens) == ("touch made", "scripted", 12050)
    path.write_text("".join(LINES[:3]))
    assert not read_progress(str(path)).tool


def test_a_transcript_gives_the_prompt_and_each_result():
    first, *rest = map(parsed, LINES)
    prompt, *results = (event for _, event in TranscriptReader("").events(first, rest))
    assert prompt.text == "Make a file"
    assert [(result.failed, result.exit_code) for result in results] == [(False, None), (True, 254)]


def test_it_is_not_taken_for_a_transcript_of_claude_code(home, tmp_path):
    path = tmp_path / "chat.jsonl"
    failing_round = "".join(LINES[3:])
    rounds = [failing_round.replace('"uuid":"', f'"uuid":"{number}') for number in range(3)]
    path.write_text("".join([LINES[0], *rounds]))
    (run,) = replay_runs(path, Governor(home).limits)
    assert run.trips
