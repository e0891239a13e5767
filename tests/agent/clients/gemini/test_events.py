import json

import pytest

from cells.agent import Waits

ERROR = '[API Error: {"error":{"code":429,"message":"Quota exceeded"}}]'


@pytest.mark.parametrize("is_seen_first", [False, True])
def test_a_turn_that_the_provider_failed_is_listed_with_the_cause(agent, sample, tmp_path, is_seen_first):
    transcript = tmp_path / "chat.jsonl"
    rows = [{"type": "error", "content": ERROR}, {"type": "info", "content": "This request failed."}]
    transcript.write_text(
        "".join(json.dumps(row | {"timestamp": "2099-01-01T00:00:00Z"}) + "\n" for row in rows)
    )
    agent.send("gemini/BeforeAgent", transcript_path=str(transcript))
    if is_seen_first:
        assert [wait.kind for wait in Waits(sample).of_agents()] == ["failed"]
        transcript.write_text("")  # as if its error were older than the state that it caused
    agent.send("gemini/AfterAgent", transcript_path=str(transcript), prompt_response="[no response text]")
    (wait,) = Waits(sample).of_agents()
    assert (wait.kind, wait.text, wait.message) == ("failed", "Quota exceeded", ERROR)
