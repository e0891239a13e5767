import os
import subprocess
from pathlib import Path

import pytest

from cells.agent.setup import Commands, commands
from cells.agent.setup.commands import is_our_hook
from cells.home import Home

DIRECT = "/opt/bin/celldeck-hook claude --home /h"


@pytest.mark.parametrize("root", ["/h", "/my home", "/it's $HOME; ü"])
def test_each_command_that_we_write_is_known_as_ours(root):
    ours = Commands.of(Home(Path(root)), "claude")
    assert all(map(is_our_hook, [ours.hook, ours.waiting_hook, ours.waiter]))


@pytest.mark.parametrize(
    "command",
    [
        DIRECT,
        f"exec {DIRECT} --wake",
        f"{DIRECT} || true",
        f"'/my python' -I -S /lib/cells/agent/relay.py /state/sockets $PPID {DIRECT} || true",
    ],
)
def test_the_commands_of_another_install_or_release_are_ours(command):
    assert is_our_hook(command)


@pytest.mark.parametrize(
    "command",
    [
        "tee -a log | celldeck-hook claude",
        "celldeck-hook claude --home /h",
        f"tee -a log | {DIRECT}",
        f"{DIRECT} | tee log",
        f"{DIRECT}; say done",
        f"{DIRECT} || true; say done",
        f"DEBUG=1 {DIRECT}",
        f"python -I -S /my/relay.py /sockets $PPID {DIRECT} || true",
        "/opt/bin/celldeck-hook claude --home $HOME",
        "echo 'celldeck-hook ",
        "--home",
        "",
    ],
)
def test_a_users_command_that_mentions_ours_is_theirs(command):
    assert not is_our_hook(command)


@pytest.mark.parametrize(("status", "waiter_status"), [(None, 0), (0, 0), (1, 0), (2, 2), (3, 0)])
def test_only_our_wake_status_reaches_the_client(home, tmp_path, monkeypatch, status, waiter_status):
    program = tmp_path / "celldeck-hook"
    if status is not None:
        program.write_text(f"#!/bin/sh\nexit {status}\n")
        program.chmod(0o755)
    monkeypatch.setattr(commands, "installed_command", lambda name: str(tmp_path / name))
    ours = Commands.of(home, "claude")
    statuses = [
        subprocess.run(["sh", "-c", command], input=b"{}", capture_output=True).returncode
        for command in (ours.hook, ours.waiting_hook, ours.waiter)
    ]
    assert statuses == [0, 0, waiter_status]


def test_a_waiter_is_started_unless_the_one_on_record_lives(home, tmp_path, monkeypatch):
    program = tmp_path / "celldeck-hook"
    program.write_text("#!/bin/sh\necho started\n")
    program.chmod(0o755)
    monkeypatch.setattr(commands, "installed_command", lambda name: str(tmp_path / name))
    mark = home.private("sockets", f"waiter-{os.getpid()}")
    mark.parent.mkdir(parents=True)
    with subprocess.Popen(["true"]) as killed:
        killed.wait()

    def output_with(pid):
        mark.write_text(f"{pid}\n")
        return subprocess.check_output(["sh", "-c", Commands.of(home, "claude").waiter], text=True)

    assert (output_with(os.getpid()), output_with(killed.pid)) == ("", "started\n")
