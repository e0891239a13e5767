import json
import os
import threading
from contextlib import contextmanager

import pytest

from cells.agent import Agents, Waits
from cells.agent.clients.codex import host
from cells.agent.clients.codex.watcher import watch
from cells.agent.clients.event import WAKE_PHRASE
from cells.governor import Governor
from cells.home import Conflict, Refusal
from cells.home.agents import AgentRecords
from cells.home.faults import recent_faults
from cells.home.processes import Process
from cells.requests import ALLOW, ALWAYS, DENY, Decision
from tests.support import eventually
from tests.support.agents import fake_agent
from tests.support.codex_daemon import recorded, stand_in_daemon


@contextmanager
def watching(home, daemon, pid):
    stopping = threading.Event()
    arguments = [home, pid, daemon.socket, stopping, Agents(home).get]
    thread = threading.Thread(target=watch, args=arguments, daemon=True)
    thread.start()
    try:
        eventually(lambda: [agent for agent in Agents(home).live() if host.is_watched(agent.record)])
        yield
    finally:
        stopping.set()
        daemon.tell({"method": "nothing", "params": {}})
        thread.join(20)


@pytest.fixture
def hooks(home):
    """Its process stands for the daemon."""
    with fake_agent(home) as fake:
        yield fake


@pytest.fixture
def unwatched(home, tmp_path, monkeypatch):
    with stand_in_daemon(tmp_path, home) as stand_in:
        monkeypatch.setattr(host, "listener_on", lambda port: Process.find(stand_in.terminal.pid))
        monkeypatch.setattr("cells.agent.clients.codex.watcher.LOOK_EVERY", 0.02)
        yield stand_in


@pytest.fixture
def daemon(home, unwatched, hooks):
    with watching(home, unwatched, hooks.process.pid):
        yield unwatched


def listed(home):
    return eventually(Waits(home).of_agents)[0]


def ask(home, daemon, name="command-approval", **changes):
    daemon.start_turn()
    daemon.tell(recorded(name), **changes)
    return listed(home)


def test_a_session_has_a_row_before_any_hook_and_no_subscriber(home, daemon):
    (agent,) = Agents(home).live()
    assert (agent.id, agent.record.client, agent.state) == ("s", "codex", "idle")
    assert host.terminal_process(agent.record).pid == daemon.terminal.pid
    assert not daemon.subscribers


def test_the_subscription_ends_with_the_turn(daemon):
    daemon.start_turn()
    daemon.set_status("idle")
    eventually(lambda: not daemon.subscribers)


def test_a_command_is_allowed_once(home, daemon):
    wait = ask(home, daemon)
    assert (wait.text, wait.request.reason) == ("Run touch w.txt", "May I?")
    assert not daemon.answers()
    Waits(home).decide(wait, Decision(ALLOW))
    with pytest.raises(Conflict):
        Waits(home).decide(wait, Decision(DENY))
    assert eventually(daemon.answers) == [{"decision": "accept"}]


def test_always_sends_the_rule_that_was_shown(home, daemon):
    wait = ask(home, daemon)
    assert wait.request.rule == "commands that start with touch"
    Waits(home).decide(wait, Decision(ALWAYS))
    rule = {"acceptWithExecpolicyAmendment": {"execpolicy_amendment": ["touch"]}}
    assert eventually(daemon.answers) == [{"decision": rule}]


def test_the_words_of_a_denial_go_before_it(home, daemon):
    Waits(home).decide(ask(home, daemon), Decision(DENY, "Use staging"))
    eventually(daemon.answers)
    words, denial = daemon.heard[-2:]
    assert words["method"] == "turn/steer"
    assert words["params"]["input"][0]["text"].endswith("Use staging")
    assert denial["result"] == {"decision": "decline"}


def test_a_denial_whose_words_codex_refuses_is_refused_and_stays_open(home, daemon):
    daemon.refused.add("turn/steer")
    wait = ask(home, daemon)
    with pytest.raises(Refusal, match="not now"):
        Waits(home).decide(wait, Decision(DENY, "Use staging"))
    assert not daemon.answers()
    Waits(home).decide(wait, Decision(DENY))


def test_the_words_for_a_subagent_that_takes_no_input_go_to_its_parent(home, daemon):
    daemon.start_turn()
    daemon.thread |= {"parentThreadId": "s", "canAcceptDirectInput": False, "agentNickname": "Ash"}
    daemon.start_session("sub")
    daemon.tell(recorded("command-approval"), threadId="sub")
    Waits(home).decide(listed(home), Decision(DENY, "Use staging"))
    assert eventually(daemon.answers) == [{"decision": "decline"}]
    (told,) = daemon.calls("turn/start")
    assert told["threadId"] == "s"
    assert told["input"][0]["text"].endswith("subagent Ash, and says: Use staging")


def test_a_record_that_has_lost_its_facts_is_mended_at_the_next_change(home, daemon):
    daemon.start_turn()
    eventually(lambda: len(daemon.calls("hooks/list")) == 2)
    AgentRecords(home).record("s", facts={})
    daemon.set_status("active")
    eventually(lambda: host.is_watched(Agents(home).get("s").record))


def test_an_edit_has_the_diff_of_its_item(home, daemon):
    daemon.start_turn()
    for message in recorded("file-change"):
        daemon.tell(message)
    assert listed(home).request.body.endswith("\n+hello")


def test_questions_are_answered_by_their_ids(home, daemon):
    Waits(home).answer(ask(home, daemon, "user-input"), ["2", "All of it"])
    answers = {"day": {"answers": ["Monday"]}, "parts": {"answers": ["All of it"]}}
    assert eventually(daemon.answers) == [{"answers": answers}]


def test_an_answer_in_its_own_dialog_clears_the_board(home, daemon):
    ask(home, daemon)
    daemon.resolve(1)
    eventually(lambda: not Waits(home).of_agents())
    assert not daemon.answers()


def test_a_closed_terminal_ends_the_session_and_lets_it_go(home, daemon):
    ask(home, daemon)
    daemon.close_terminal()
    assert not Waits(home).of_agents()
    assert Agents(home).get("s").state == "ended"
    eventually(lambda: not daemon.subscribers)
    assert not daemon.answers()


def test_a_new_watcher_lists_what_was_already_asked(home, unwatched, hooks):
    unwatched.set_status("active")
    unwatched.tell(recorded("command-approval"))
    with watching(home, unwatched, hooks.process.pid):
        assert listed(home).text == "Run touch w.txt"
    eventually(lambda: not Waits(home).of_agents())
    assert not host.is_watched(Agents(home).get("s").record)


def test_a_message_that_cannot_be_read_costs_only_itself(home, daemon):
    daemon.start_turn()
    daemon.tell(recorded("user-input"), questions=7)
    daemon.tell(recorded("command-approval"))
    assert listed(home).kind == "permission"
    assert len(recent_faults(home)) == 1


def test_a_failed_turn_is_listed_and_its_retries_are_counted(home, daemon):
    daemon.start_turn()
    daemon.tell({"method": "error", "params": {"willRetry": True, "error": {"message": "Reconnecting"}}})
    daemon.set_status("systemError")
    eventually(lambda: daemon.calls("thread/turns/list"))  # the error is stored only later
    daemon.turn["error"] = {"message": json.dumps({"error": {"message": "Out of order"}})}
    assert (listed(home).kind, listed(home).text) == ("failed", "Out of order")
    assert Governor(home).states()[0].provider_errors == 2


def test_the_permission_hook_holds_nothing_while_we_watch(home, daemon, hooks):
    assert hooks.send("codex/PermissionRequest.bash") == {}
    assert not Waits(home).of_agents()


def test_with_untrusted_hooks_the_state_is_true_and_the_cause_is_named(home, daemon):
    daemon.hook["trustStatus"] = "untrusted"
    daemon.start_turn()
    eventually(lambda: Agents(home).get("s").state == "working")
    daemon.set_status("idle")
    eventually(lambda: Agents(home).get("s").state == "idle")
    assert "/hooks" in recent_faults(home)[0].message
    assert "/hooks" in Agents(home).send("s", "Go on")
    assert not daemon.calls("turn/start")


def test_a_session_that_is_connected_to_another_home_is_left_alone(home, daemon):
    daemon.hook["command"] = daemon.hook["command"].replace(str(home.root), f"{home.root}-2")
    daemon.start_session("other")
    eventually(lambda: len(daemon.calls("hooks/list")) == 2)
    daemon.set_status("active")
    eventually(lambda: len(daemon.calls("hooks/list")) == 3)  # so it has finished with the other
    assert [agent.id for agent in Agents(home).live()] == ["s"]


def test_a_new_session_in_the_same_terminal_ends_the_idle_one(home, daemon):
    daemon.start_session("new")
    eventually(lambda: [agent.id for agent in Agents(home).live()] == ["new"])


def test_waking_sends_only_the_fixed_phrase(home, daemon):
    assert Agents(home).send("s", "!rm -rf build").startswith("Sent")
    assert daemon.calls("turn/start") == [{"threadId": "s", "input": [{"type": "text", "text": WAKE_PHRASE}]}]


def test_stopping_interrupts_the_running_turn(home, daemon, hooks):
    daemon.start_turn()
    hooks.send("codex/UserPromptSubmit")
    Agents(home).stop("s")
    assert daemon.calls("turn/interrupt") == [{"threadId": "s", "turnId": "turn-1"}]


@pytest.fixture
def plan(home, daemon, hooks, tmp_path):
    payload = {"type": "item_completed", "turn_id": "turn-1", "item": {"type": "Plan", "text": "# Refunds"}}
    (tmp_path / "rollout").write_text(json.dumps({"payload": payload}) + "\n")
    hooks.send("codex/Stop", transcript_path=str(tmp_path / "rollout"), turn_id="turn-1")
    return listed(home)


def test_an_approved_plan_leaves_plan_mode_with_the_usual_effort(home, daemon, plan):
    Waits(home).decide(plan, Decision(ALLOW))
    (turn,) = daemon.calls("turn/start")
    assert turn["collaborationMode"] == {
        "mode": "default",
        "settings": {"model": "m", "reasoning_effort": "high"},
    }


def test_a_plan_that_a_later_turn_has_passed_cannot_be_approved(home, daemon, plan):
    daemon.turn["id"] = "turn-2"
    with pytest.raises(Conflict):
        Waits(home).decide(plan, Decision(ALLOW))
    assert not daemon.calls("turn/start")


def test_a_question_that_does_not_block_is_answered_after_its_turn(home, daemon, hooks):
    questions = {"questions": [{"title": "Which day?", "options": ["Friday", "Monday"]}]}
    hooks.send("codex/PostToolUse", tool_name="request_user_input_async", tool_input=questions)
    wait = listed(home)
    hooks.send("codex/Stop")
    Waits(home).answer(wait, ["2"])
    assert '"answer": "Monday"' in daemon.calls("turn/start")[0]["input"][0]["text"]


def test_the_socket_is_found_only_for_the_shared_daemon(monkeypatch):
    monkeypatch.setattr(host, "arguments_of", lambda pid: ["codex", "app-server"])
    assert host.socket_of(os.getpid()) == ""
    monkeypatch.setattr(
        host, "arguments_of", lambda pid: ["codex", "app-server", "--listen", "unix:///run/c"]
    )
    assert host.socket_of(os.getpid()) == "/run/c"
