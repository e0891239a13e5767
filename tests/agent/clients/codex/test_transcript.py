import json

from cells.agent.clients.codex.transcript import proposed_plan, read_progress, turn_ended_at
from cells.agent.clients.reach import Progress

STARTED = {"type": "task_started", "model_context_window": 1000}


def call(call_id, name="exec_command", **arguments):
    return {"type": "function_call", "call_id": call_id, "name": name, "arguments": json.dumps(arguments)}


def output(call_id, text=""):
    return {"type": "function_call_output", "call_id": call_id, "output": text}


def test_the_model_tokens_and_message_are_the_latest(written):
    def counted(total):
        return {"type": "token_count", "info": {"last_token_usage": {"total_tokens": total}}}

    said = {"type": "item_completed", "item": {"type": "AgentMessage", "content": [{"text": "Done."}]}}
    progress = read_progress(written(STARTED, counted(100), said, counted(410)))
    assert (progress.tokens, progress.context_size, progress.message) == (410, 1000, "Done.")


def test_the_running_tool_is_the_call_with_no_output(written):
    progress = read_progress(written(STARTED, call("a", cmd="ls"), output("a"), call("b", cmd="make")))
    assert (progress.tool, progress.tool_since) == ("make", 4)


def test_waiting_on_a_long_command_counts_as_that_command(written):
    yielded = output("a", "Process running with session ID 7\nOutput:")
    progress = read_progress(written(call("a", cmd="make"), yielded, call("b", "write_stdin", session_id=7)))
    assert (progress.tool, progress.tool_since) == ("make", 1)


def test_nothing_runs_once_the_turn_is_aborted(written):
    path = written(STARTED, call("a", cmd="make"), {"type": "turn_aborted"})
    assert (read_progress(path).tool, turn_ended_at(path)) == ("", 3)
    assert turn_ended_at(written({"type": "task_complete"}, STARTED)) == 0


def test_the_plan_of_an_earlier_turn_is_not_proposed_again(written):
    plan = {"type": "item_completed", "turn_id": "1", "item": {"type": "Plan", "text": "Ship"}}
    assert proposed_plan(written(STARTED, plan), "1") == "Ship"
    assert proposed_plan(written(STARTED, plan, STARTED), "2") == ""


def test_what_cannot_be_read_is_left_out(written, tmp_path):
    assert read_progress(str(tmp_path / "missing")) == Progress()
    assert (
        read_progress(written(["call_id"], {"type": "token_count", "info": {"last_token_usage": 3}}))
        == Progress()
    )
