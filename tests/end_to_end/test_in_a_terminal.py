"""The installed command in tmux, beside other processes."""

import json
import os
import shlex
import subprocess
import threading

import psutil
import pytest

from cells.home import Home
from cells.nachos import Memory
from tests.support import CELLDECK, CELLDECK_HOOK, eventually
from tests.support.agents import payload
from tests.support.tmux import terminal


@pytest.fixture
def live(sample):
    return Home(sample.root)


def celldeck(home, *arguments):
    return subprocess.run(
        [CELLDECK, "--home", home.root, *arguments], check=True, capture_output=True, text=True
    ).stdout


def fail_three_times(home):
    call = {"tool_name": "Bash", "tool_input": {"command": "make release"}, "tool_response": "Exit code 2"}
    for _ in range(3):
        data = json.dumps(payload("claude/PostToolBatch", session_id="agent-1", tool_calls=[call]))
        subprocess.run(
            [CELLDECK_HOOK, "claude", "--home", home.root],
            input=data,
            text=True,
            check=True,
            capture_output=True,
        )


def test_a_question_is_answered_an_entry_edited_and_a_trip_scrolls_in(live):
    memory = Memory(live).path
    before = memory.read_text()
    with terminal([CELLDECK, "--home", live.root]) as screen:
        screen.shows("Which date works?")
        celldeck(live, "dq", "ask", "Ship today?", "--option", "Ship", "--option", "Hold")
        screen.shows("Ship today?")
        screen.press("j", "j", "j")
        screen.shows("2 Hold")
        screen.press("2")
        screen.shows("✓ Hold")
        assert "Answer: Hold" in celldeck(live, "dq", "show", "8")
        screen.shows("✓ Hold · read")

        screen.press("M-2", "e")
        screen.shows("Ctrl+S Save")
        screen.tmux("set-buffer", " Then:\n1 check\nq tell")
        screen.tmux("paste-buffer", "-p")
        screen.shows("q tell")
        screen.press("C-s")
        eventually(lambda: memory.read_text() == before.replace("tests.", "tests. Then:\n1 check\nq tell"))

        fail_three_times(live)
        screen.shows("Bash(make release) ×3")
        eventually(lambda: "1 stuck" in screen.tmux("display", "-p", "#{pane_title}"))
        screen.press("q")
        screen.shows("ended with 0")


def test_an_outside_editor_takes_the_terminal_and_gives_it_back(live):
    with terminal(
        ["env", "EDITOR=sed -i s/tests/checks/", CELLDECK, "--home", live.root, "--only", "memory"],
        (80, 24),
    ) as screen:
        screen.shows("Deploy notes")
        screen.press("E")
        screen.shows("after the checks.")
        assert Memory(live).recall("deploy-notes").body.endswith("checks.")


def test_w_goes_to_the_agents_pane_and_y_copies_through_tmux(home, tmp_path):
    event = tmp_path / "event.json"
    event.write_text(json.dumps(payload("claude/Stop", last_assistant_message="Where am I?")))
    hook = shlex.join([CELLDECK_HOOK, "claude", "--home", str(home.root)])
    client = ["sh", "-c", f"CLAUDE_PID=$$ {hook} < {shlex.quote(str(event))}; exec sleep 600"]
    with terminal([CELLDECK, "--home", home.root]) as screen:
        agent = screen.open(client, tmp_path, os.environ)
        screen.shows("w Terminal")
        screen.press("y")
        eventually(lambda: "Where am I?" in screen.tmux("show-buffer"))
        screen.press("w")
        eventually(lambda: agent.variable("window_active") == "1")


def test_the_report_follows_into_a_pipe(live):
    command = [CELLDECK, "--home", live.root, "governor", "report", "-n", "1", "--follow"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as tail:
        watchdog = threading.Timer(30, tail.terminate)  # a line that never comes must not hang the run
        watchdog.start()
        try:
            assert "tripped    s-K3F9Q2ZA" in tail.stdout.readline()
            fail_three_times(live)
            assert tail.stdout.readline().endswith("3 consecutive tool errors: Bash(make release) ×3\n")
        finally:
            watchdog.cancel()
            tail.terminate()


def test_the_demo_runs_every_cell_and_leaves_nothing_behind(scratch_user, tmp_path):
    with terminal(["env", f"TMPDIR={tmp_path}", CELLDECK, "demo"]) as screen:
        for part in ("DEMO", "STUCK", "1 Allow once", "id=102"):
            screen.shows(part)
        screen.press("1")
        for part in ("Allowed: Run npm", "1 Friday"):
            screen.shows(part)
        screen.press("1")
        screen.press("F2", "+")
        screen.shows("Decision #1")
        screen.press("F5")
        screen.shows("Migrate the orders table")
        screen.press("F3")
        screen.shows("recovered")
        screen.press("q")
        screen.shows("ended with 0")
    assert [*tmp_path.iterdir(), *scratch_user.iterdir()] == []
    assert not any(
        str(tmp_path) in " ".join(p.info["cmdline"] or ())
        for p in psutil.process_iter(["cmdline"])
        if "console.demo.agent" in (p.info["cmdline"] or ())
    )
