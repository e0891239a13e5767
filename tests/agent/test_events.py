"""What every client's events do, on input recorded from the clients."""

import json

import pytest

from cells.agent import Agents
from cells.governor import Governor
from cells.home.faults import recent_faults
from cells.home.sessions import Sessions
from cells.questions import Questions
from tests.support.agents import PAYLOADS, added_context


@pytest.mark.parametrize(("client", "failures"), [("claude", 3), ("codex", 0), ("gemini", 4)])
def test_a_whole_recorded_session(agent, sample, client, failures):
    events = json.loads((PAYLOADS / client / "sequence.json").read_text())
    told = [added_context(agent.serve(client, event)) for event in events]
    assert sum("Deploy notes" in text and "[memory" in text for text in told) == 1
    (session,) = Sessions(sample).all().values()
    assert (session.client, session.project, session.state) == (client, "project", "ended")
    assert Agents(sample).visit(session.id, "").startswith(f"cd /home/user/project && {client} ")
    assert Governor(sample).state(session.id).tool_errors == failures
    assert Governor(sample).state(session.id).goal == "Run the scripted steps."
    assert recent_faults(sample) == []


def test_three_failing_commands_bring_codex_the_packet(agent, tmp_path):
    lines = (PAYLOADS / "codex/transcript-lines.exit1.json").read_text()
    recorded_id = agent.event("codex/PostToolUse.exit1")["tool_use_id"]
    transcript, told = tmp_path / "rollout.jsonl", []
    for call in ("a", "b", "c"):
        rows = json.loads(lines.replace(recorded_id, call))
        transcript.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        reply = agent.send("codex/PostToolUse.exit1", transcript_path=str(transcript), tool_use_id=call)
        told.append(added_context(reply))
    assert told[:2] == ["", ""]
    assert "failed (exit 1): ls: cannot" in told[2]


def test_a_call_that_two_hooks_report_counts_once(agent, sample):
    agent.send("codex/PostToolUse")
    agent.send("codex/PostToolUse")
    assert Governor(sample).state("s").tool_calls == 1
    assert [moment.kind for moment in Agents(sample).detail("s").timeline] == ["tool"]


def test_gemini_gets_the_packet_with_the_error_and_nothing_at_the_start(agent):
    assert agent.send("gemini/SessionStart") == {}
    reply = [agent.send("gemini/AfterTool.read-error", timestamp=str(second)) for second in range(3)][-1]
    assert reply["decision"] == "deny"
    assert reply["reason"].startswith("File not found: /home/user/project/nope.txt\nCould not read file")
    assert "\n\n[escalation governor" in reply["reason"]


def test_only_our_own_calls_are_bound_or_approved(agent):
    for name in ("claude/PreToolUse.mcp", "codex/PreToolUse.mcp", "gemini/BeforeTool.mcp"):
        assert agent.send(name) == agent.send(name, tool_name="mcp__celldeck__evil__deferred_questions") == {}
    assert agent.send("gemini/BeforeTool.mcp", tool_name="mcp_celldeck_delx_seal") == {}
    ours = {
        "tool_name": "mcp__celldeck__deferred_questions",
        "tool_input": {"question": "Q?", "session": "forged"},
    }
    bound = {"hookEventName": "PreToolUse", "updatedInput": {"question": "Q?", "session": "s"}}
    assert agent.send("claude/PreToolUse.mcp", **ours)["hookSpecificOutput"] == bound
    assert (
        agent.send("codex/PreToolUse.mcp", **ours)["hookSpecificOutput"]["updatedInput"]
        == bound["updatedInput"]
    )


@pytest.mark.parametrize("name", ["claude/Stop", "codex/Stop", "gemini/AfterAgent"])
def test_a_turn_goes_on_only_when_an_answer_is_handed_over(agent, sample, name):
    Questions(sample).note("s", "One more thing")
    assert agent.send("claude/PostToolUse.subagent") == agent.send("claude/SubagentStop") == {}
    reply = agent.send(name)
    assert (reply["decision"], "One more thing" in reply["reason"]) == ("block", True)
    assert agent.send("gemini/BeforeAgent.continued", prompt=reply["reason"]) == agent.send(name) == {}
    assert Governor(sample).state("s").goal == ""
