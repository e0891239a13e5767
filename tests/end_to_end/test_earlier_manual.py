"""A program that follows the manual of 0.1.0 keeps working. tests/fixtures/manual-v1 has its examples and names."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from cells.agent import Session
from cells.home import Home
from console.tui.keymap.scopes import scopes
from tests.support import FIXTURES, configure
from tests.support.connected import connect_as_0_1_0
from tests.support.manual import blocks, ready_for_examples

MANUAL = FIXTURES / "manual-v1"


def commands_in(code):
    lines = code.replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("celldeck ")]


@pytest.mark.parametrize("page", sorted(MANUAL.glob("*.md")), ids=lambda page: page.name)
def test_its_examples_run(page, sample, mailbox, cli, tmp_path, monkeypatch):
    home = ready_for_examples(sample)
    monkeypatch.setenv("NODECODE_HOME", str(home.root))
    monkeypatch.chdir(tmp_path)
    for language, code in blocks(page, "sh|python"):
        if language == "python":
            assert subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stdout
            continue
        for arguments in commands_in(code.replace("http://127.0.0.1:8787/mcp", mailbox.url)):
            ran = cli(home, *arguments)
            assert ran.exit_code == 0, (arguments, ran.output)


def test_its_actions_keep_their_ids_and_keys():
    today = {f"{binding.id} {binding.key}" for scope in scopes() for binding in scope}
    assert set((MANUAL / "keys.txt").read_text().splitlines()) - today == set()


def test_its_settings_are_all_still_ours(cli, home):
    configure(home, {})
    shutil.copy(MANUAL / "config.jsonc", home.config)
    findings = json.loads(cli(home, "doctor", "--json").stdout)
    assert [finding["text"] for finding in findings if finding["check"] == "config"] == ["valid"]


def test_a_session_keeps_its_json_members(cli, home):
    Session("agent-1", home).prompt("Build the docs")
    (row,) = json.loads(cli(home, "sessions", "--json").stdout)
    assert row.keys() >= {
        "id",
        "client",
        "project",
        "branch",
        "title",
        "folder",
        "pane",
        "state",
        "last_seen",
    }


def test_doctor_names_each_upgrade_step_until_it_is_done(cli, tmp_path, scratch_user):
    home = Home(shutil.copytree(FIXTURES / "home-v1", tmp_path / "home"))
    connect_as_0_1_0(scratch_user, home, "gemini")
    configure(home, {"fleet-policy": {"server_url": "http://127.0.0.1:9/mcp"}})

    def steps():
        findings = json.loads(cli(home, "doctor", "--json").stdout)
        return re.findall(
            r"celldeck ((?:connect|\w+ confirm) \w+)", " ".join(row["mend"] for row in findings)
        )

    assert steps() == ["dq confirm 3", "dq confirm 1", "fleet confirm mail", "connect gemini"]
    for step in steps():
        assert cli(home, *step.split(), input="y\n").exit_code == 0
    assert steps() == []
