import json

import pytest

from cells.agent import Agents, Waits, replay_runs
from cells.agent.clients.copilot.transcript import read_progress
from cells.governor import Governor
from cells.home.agents import AgentRecords
from tests.support import FIXTURES

# A prompt, `touch made`, a command that fails, and a new file whose dialog is up.
LINES = (FIXTURES / "transcripts/copilot.jsonl").read_text().splitlines(keepends=True)
TOUCH_ASKED, TOUCH_ALLOWED = 6, 7
LATER = "2999-01-01T00:00:00Z"


@pytest.fixture
def transcript(scratch_user):
    path = scratch_user / ".copilot/session-state/s/events.jsonl"
    path.parent.mkdir(parents=True)
    return path


@pytest.fixture
def copilot(agent):
    agent.environment = {"COPILOT_CLI": "1"}
    agent.send("copilot/UserPromptSubmit")
    return agent


def row(kind, **data):
    return json.dumps({"type": kind, "data": data, "timestamp": LATER}, separators=(",", ":")) + "\n"


def record(agent):
    return AgentRecords(agent.home).get("s")


def test_another_program_that_reads_its_hook_files_gets_nothing(agent):
    assert not agent.send("copilot/UserPromptSubmit")
    assert not record(agent).state


def test_a_failed_command_is_known_by_its_text_and_the_reply_is_flat(copilot):
    replies = [copilot.send("copilot/PostToolUse.exit254", timestamp=moment) for moment in (1, 1, 2, 3)]
    assert "escalation governor" in replies[-1]["additionalContext"]
    assert Governor(copilot.home).state("s").tool_errors == 3


def test_calls_that_begin_together_are_one_round(copilot):
    for moment in range(2):
        for _ in range(3):
            copilot.send("copilot/PreToolUse.mcp")
        for call in "abc":
            command = {"command": f"ls {call}{moment}"}
            assert not copilot.send("copilot/PostToolUse.exit254", timestamp=moment, tool_input=command)
    assert Governor(copilot.home).state("s").failed_rounds() == 2


def test_a_finished_turn_has_its_last_message(copilot, transcript):
    transcript.write_text(row("assistant.message", content="Shall I open the PR?"))
    copilot.send("copilot/Stop")
    assert [wait.text for wait in Waits(copilot.home).of_agents()] == ["Shall I open the PR?"]


def test_a_status_that_a_command_only_prints_is_no_failure(copilot):
    text = "<shellId: 1 completed with exit code 3>\n<shellId: 2 completed with exit code 0>"
    copilot.send("copilot/PostToolUse", tool_result={"text_result_for_llm": text})
    assert Governor(copilot.home).state("s").tool_errors == 0


def test_our_tools_are_bound_to_the_session(copilot):
    assert copilot.send("copilot/PreToolUse.mcp") == {"modifiedArgs": {"tool": "teal", "session": "s"}}


def test_a_permission_is_listed_once_until_the_transcript_has_its_answer(copilot, transcript, monkeypatch):
    monkeypatch.setattr("cells.agent.clients.copilot.transcript.WRITTEN_WITHIN", 0)
    transcript.write_text("".join(LINES[:TOUCH_ASKED]))
    copilot.send("copilot/Notification")
    copilot.send("copilot/Notification")
    (wait,) = Waits(copilot.home).of_agents()
    assert wait.text == "Run touch made"
    assert "tmux" in wait.why_not
    transcript.write_text("".join(LINES[:TOUCH_ALLOWED]))
    assert not Waits(copilot.home).of_agents()


def test_an_edit_is_a_diff(copilot, transcript):
    transcript.write_text("".join(LINES))
    copilot.send("copilot/Notification")
    (wait,) = Waits(copilot.home).of_agents()
    assert wait.text == "Edit n.txt"
    assert "+hello" in wait.request.body


def test_each_field_of_a_form_is_a_question(copilot):
    copilot.send("copilot/PreToolUse.question")
    (wait,) = Waits(copilot.home).of_agents()
    assert [(each.text, each.options, each.several) for each in wait.request.questions] == [
        ("Some questions\nWhich day?", ("Friday", "Monday"), False),
        ("Which name?", ("Alder", "Birch"), False),
        ("Parts?", ("API", "Web"), True),
        ("Why?", (), False),
        ("OK?", ("Yes", "No"), False),
    ]


def test_a_subagent_and_its_own_subagent_belong_to_the_session(copilot):
    for name, parent in (("child", "s"), ("grandchild", "child")):
        copilot.send(
            "copilot/UserPromptSubmit.subagent", session_id=name, agent_id=name, parent_agent_id=parent
        )
    (live,) = Agents(copilot.home).live()
    assert list(live.record.subagents) == ["child", "grandchild"]
    assert live.record.prompt == "Make a file"


def test_a_prompt_in_plan_mode_is_what_the_person_typed(copilot):
    copilot.send("copilot/UserPromptSubmit.plan")
    assert record(copilot).prompt == "Plan it"


def test_the_recap_follows_a_compaction_that_succeeded_once(copilot, transcript):
    def has_recap():
        reply = copilot.send("copilot/UserPromptSubmit")
        return "from before the compaction" in reply.get("additionalContext", "")

    copilot.send("copilot/PreCompact")
    assert not has_recap()
    transcript.write_text(row("session.compaction_complete", success=True))
    assert [has_recap(), has_recap()] == [True, False]


@pytest.mark.parametrize(
    ("last_row", "kinds"), [(row("abort"), []), (row("session.error", message="Down"), ["failed"])]
)
def test_a_turn_that_ends_with_no_event_is_seen_in_its_files(
    copilot, transcript, monkeypatch, last_row, kinds
):
    monkeypatch.setattr("cells.agent.clients.copilot.reach.SETTLES_WITHIN", float("-inf"))
    transcript.write_text(last_row)
    listed = {"s": {"refreshedAt": LATER, "working": False}}
    (transcript.parents[2] / "open-sessions-state.json").write_text(json.dumps(listed))
    assert [wait.kind for wait in Waits(copilot.home).of_agents()] == kinds
    assert record(copilot).state == "idle"


def test_a_provider_error_is_counted(copilot):
    copilot.send("copilot/ErrorOccurred")
    assert Governor(copilot.home).state("s").provider_errors == 1


def test_the_transcript_tells_the_running_call_and_the_tokens(transcript):
    transcript.write_text("".join(LINES[:TOUCH_ALLOWED]))
    progress = read_progress(str(transcript))
    assert (progress.tool, progress.tokens, progress.context_size) == ("touch made", 12050, 128000)
    transcript.write_text("".join(LINES[: TOUCH_ALLOWED + 1]))
    assert not read_progress(str(transcript)).tool


def test_a_transcript_replays(home, transcript):
    failing_round = "".join(line for line in LINES if "call_1_0" in line)
    rounds = [failing_round.replace('"messageId":"', f'"messageId":"{number}') for number in range(3)]
    transcript.write_text("".join([LINES[0], *rounds]))
    (run,) = replay_runs(transcript, Governor(home).limits)
    assert [trip.at for trip in run.trips] == [3]
