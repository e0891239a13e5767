"""The installed command in tmux, beside other processes."""

import json
import os
import subprocess

import psutil
import pytest

from cells.agent import Session
from cells.home import Home
from cells.nachos import Memory
from cells.questions import Questions
from tests.support import CELLDECK, CELLDECK_HOOK, eventually
from tests.support.tmux import terminal


@pytest.fixture
def live(sample):
    return Home(sample.root)


def celldeck(home, *arguments):
    return subprocess.run(
        [CELLDECK, "--home", home.root, *arguments], check=True, capture_output=True, text=True
    ).stdout


def fail_three_times(home):
    event = {
        "hook_event_name": "PostToolUseFailure",
        "session_id": "agent-1",
        "tool_name": "Bash",
        "error": "Exit code 2",
    }
    for _ in range(3):
        data = json.dumps(event | {"tool_input": {"command": "make release"}})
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
        screen.press("j", "j", "j", "2")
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


def test_w_goes_to_the_agents_pane_and_y_copies_through_tmux(home, monkeypatch):
    with terminal([CELLDECK, "--home", home.root]) as screen:
        monkeypatch.setenv(
            "TMUX_PANE", screen.tmux("new-window", "-d", "-P", "-F", "#{pane_id}", "sleep 600").strip()
        )
        monkeypatch.setenv("TMUX", f"{screen.socket},1,0")
        Session("s", home).start()
        Questions(home).ask("Where am I?", session="s")
        screen.shows("w Terminal")
        screen.press("y")
        eventually(lambda: "Where am I?" in screen.tmux("show-buffer"))
        screen.press("w")
        eventually(
            lambda: (
                f"{os.environ['TMUX_PANE']} 1"
                in screen.tmux("list-panes", "-a", "-F", "#{pane_id} #{window_active}")
            )
        )


def test_the_report_follows_into_a_pipe(live):
    command = [CELLDECK, "--home", live.root, "governor", "report", "-n", "1", "--follow"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as tail:
        try:
            assert "tripped    s-K3F9Q2ZA" in tail.stdout.readline()
            fail_three_times(live)
            assert tail.stdout.readline().endswith("3 consecutive tool errors: Bash(make release) ×3\n")
        finally:
            tail.terminate()


def test_the_demo_runs_every_cell_and_leaves_nothing_behind(scratch_user, tmp_path):
    with terminal(["env", f"TMPDIR={tmp_path}", CELLDECK, "demo"]) as screen:
        for part in ("DEMO", "STUCK", "1 Friday", "id=102"):
            screen.shows(part)
        screen.press("1")
        screen.press("F2", "+")
        screen.shows("Decision #1")
        screen.press("F5")
        screen.shows("Migrate the orders table")
        screen.press("F3")
        for part in ("recovered",):
            screen.shows(part)
        screen.press("q")
        screen.shows("ended with 0")
    assert [*tmp_path.iterdir(), *scratch_user.iterdir()] == []
    assert not any(
        str(tmp_path) in " ".join(p.info["cmdline"] or ())
        for p in psutil.process_iter(["cmdline"])
        if "console.demo.agent" in (p.info["cmdline"] or ())
    )
