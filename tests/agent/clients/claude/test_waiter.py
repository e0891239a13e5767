import json
import subprocess
import sys
from contextlib import contextmanager

from cells.home.locks import locked
from cells.questions import Questions
from tests.support import CELLDECK_HOOK, eventually


@contextmanager
def waiter(agent):
    command = [CELLDECK_HOOK, "claude", "--home", str(agent.home.root), "--wake"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=agent.hook_environment(), text=True, **pipes) as process:
        process.stdin.write(json.dumps(agent.event("claude/Stop")))
        process.stdin.close()
        try:
            yield process
        finally:
            process.kill()


def mark_of(agent):
    return agent.home.private("sockets", f"waiter-{agent.process.pid}")


def test_it_wakes_an_idle_session_even_if_the_ledger_was_busy_at_first(agent, sample):
    agent.send("claude/Stop")
    with waiter(agent) as process:
        with locked(sample, "questions"):
            Questions(sample).note("s", "Wake up")
            eventually(lambda: sample.own("faults.json").exists())
        assert ("Wake up" in process.stderr.read(), process.wait(20)) == (True, 2)
    assert not mark_of(agent).exists()


def test_it_wakes_the_session_that_follows_a_clear(agent, sample):
    agent.send("claude/Stop")
    with waiter(agent) as process:
        eventually(mark_of(agent).exists)
        agent.send("claude/SessionEnd")
        agent.send("claude/SessionStart", session_id="next")
        Questions(sample).note("next", "Wake up")
        assert ("Wake up" in process.stderr.read(), process.wait(20)) == (True, 2)


def test_it_ends_with_its_agent(agent):
    agent.send("claude/Stop")
    with waiter(agent) as process:
        eventually(mark_of(agent).exists)
        agent.kill()
        assert process.wait(20) == 0


def test_it_does_not_wait_for_a_headless_run_that_inherited_an_entry_point(agent):
    with subprocess.Popen([sys.executable, "-c", "input()", "-p", "hi"], stdin=subprocess.PIPE) as headless:
        agent.environment = {"CLAUDE_PID": str(headless.pid), "CLAUDE_CODE_ENTRYPOINT": "claude-vscode"}
        with waiter(agent) as process:
            assert process.wait(20) == 0
        headless.kill()
