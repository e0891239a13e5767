import json
import subprocess
import sys

import pytest
from rich.cells import cell_len

from cells.home.faults import log_fault
from cells.home.sessions import Sessions
from cells.nachos import Memory
from cells.questions import Questions
from tests.support import CELLDECK, configure, tree
from tests.support.nodecode import running_nodecode

LOOKS = [
    "status",
    "sessions",
    "doctor",
    "config",
    "dq",
    "dq list --all",
    "nachos",
    "nachos list",
    "nachos manifest",
    "nachos rank deploy",
    "nachos search a",
    "nachos history",
    "governor",
    "governor report -n 1",
    "fleet",
    "delx",
]


def as_json(cli, home, line, **options):
    result = cli(home, *line.split(), "--json", **options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout or "null")


@pytest.mark.parametrize("line", LOOKS)
def test_looking_prints_text_or_json_and_creates_nothing(cli, home, sample, line):
    before = tree(sample.root)
    for each in (home, sample):
        assert cli(each, *line.split()).exit_code == 0
        assert "sample-token" not in json.dumps(as_json(cli, each, line))
    assert (home.root.exists(), tree(sample.root)) == (False, before)


def test_help_version_completion_and_wrong_usage(cli, home):
    assert "The first answer wins" in cli(home, "dq", "--help").stdout
    assert "doctor" in cli(home, "--help").stdout
    assert cli(home, "--version").stdout.startswith("celldeck 0.")
    assert "_CELLDECK_COMPLETE" in cli(home, "completion", "zsh").stdout
    assert [
        cli(home, *line.split()).exit_code
        for line in ("nope", "dq answer x y", "--only x", "dq 1 a --txet", "")
    ] == [2, 2, 2, 2, 1]


def test_asking_and_answering(cli, home, monkeypatch):
    assert as_json(cli, home, "dq ask Many? --option 10 --option 3 --option 1")["session"] == "cli"
    refused = cli(home, "dq", "1", "3")
    assert (refused.exit_code, refused.stderr.count("\n"), "--option or --text" in refused.stderr) == (
        1,
        1,
        True,
    )
    assert as_json(cli, home, "dq 1 3 --option")["answer"] == "1"
    assert as_json(cli, home, "dq undo 1")["state"] == "pending"
    assert as_json(cli, home, "dq answer #1 -5 at most")["answer"] == "-5 at most"
    cli(home, "dq", "note", "cli", "- push the hotfix", "--corrects", "1")
    assert as_json(cli, home, "dq show 1")["corrections"] == ["- push the hotfix"]
    assert as_json(cli, home, "dq show 1")["delivered"]
    monkeypatch.setenv("NODECODE_SESSION_ID", "s-ABC")
    assert (
        as_json(cli, home, "dq ask Other?")["session"]
        == as_json(cli, home, "dq note s-A hi")["session"]
        == "s-ABC"
    )


def test_the_list_filters_by_project_and_showing_does_not_take_an_agents_answer(cli, sample):
    Sessions(sample).record("s-8ZRLUFP8", project="shop")
    assert [item["id"] for item in as_json(cli, sample, "dq list --project shop")] == [4]
    assert as_json(cli, sample, "dq show 7")["delivered"] == 0


def test_agents_text_cannot_steer_the_terminal_and_wide_characters_line_up(cli, home):
    hostile = "\x1b]0;x\x07 \x9b2J \u202eevil"
    for session in ("東京", "abcd"):
        Questions(home).ask(hostile, session=session)
    text, listed = cli(home, "dq").stdout, cli(home, "dq", "--json").stdout
    assert not set(text + listed) & set("\x1b\x07\x9b\u202e")
    assert json.loads(listed)[0]["question"] == hostile
    assert len({cell_len(line[: line.index("ago")]) for line in text.splitlines()}) == 1


def test_memory_verbs(cli, sample):
    assert as_json(cli, sample, "nachos put Ports --category ops", input="\ufeff8080\r\nand 443\r\n") == {
        "key": "ports",
        "title": "Ports",
        "category": "ops",
        "summary": "8080",
        "body": "8080\nand 443",
    }
    lines = cli(sample, "nachos", "rank", "-", "--json", input="ports\r\nthe\n").stdout.splitlines()
    assert [[list(entry) for entry in json.loads(line)["entries"]] for line in lines] == [
        [["key", "title", "score", "inlined"]],
        [],
    ]
    cli(sample, "nachos", "remove", "Ports")
    assert cli(sample, "nachos", "recall", "ports").exit_code == 1
    assert as_json(cli, sample, "nachos restore ports 1")["body"] == "8080\nand 443"


def test_editing_outside_saves_or_keeps_the_draft(cli, sample, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("EDITOR", "sed -i s/16/17/")
    cli(sample, "nachos", "edit", "Database")
    assert "Postgres 17" in Memory(sample).recall("database").body
    monkeypatch.setenv("EDITOR", "sed -i 's/^Postgres/# Postgres/'")
    assert "is a heading" in cli(sample, "nachos", "edit", "Database").stderr
    assert "# Postgres 17" in next(tmp_path.glob("celldeck-draft-*")).read_text()


def test_fleet_verbs(cli, home, mailbox):
    assert "fleet run mail --" in cli(home, "fleet", "add", "mail", "LIST_MAIL", "--show", "title").stdout
    assert as_json(cli, home, "fleet news LIST_MAIL --watch mail")["baseline"] == 1
    mailbox.add("m2")
    assert all("- id=m2" in cli(home, "fleet", "preview", "mail").stdout for _ in range(2))
    cli(home, "fleet", "forget", "mail")
    assert as_json(cli, home, "fleet list") == []


def test_a_watch_of_nodecodes_needs_its_arguments_first(cli, sample):
    assert "--arguments" in cli(sample, "fleet", "preview", "open-issues").stderr


def test_delx_verbs(cli, home):
    cli(home, "delx", "seal", "--goal", "G", "--done", "D", "--next", "N")
    assert "> next: N" in cli(home, "delx", "resume").stdout
    assert as_json(cli, home, "delx status")["mode"] == "local"


def test_the_governor_of_a_running_nodecode(cli, sample):
    assert "tripped" in cli(sample, "governor").stdout
    assert cli(sample, "governor", "goal", "s-K", "Ship").exit_code == 1
    with running_nodecode(sample) as gateway:
        assert "shop · Move the orders  STUCK" in cli(sample, "governor").stdout
        cli(sample, "governor", "goal", "s-K", "Ship")
        assert cli(sample, "governor", "reset", "s-K").exit_code == 1
        assert "--restart" in cli(sample, "config", "set", "escalation-governor.api_errors", "5").stdout
        cli(sample, "config", "set", "nachos.prefetch_top_n", "3")
    changes = [body for body in gateway.bodies() if body != {"line": "/escalation-governor"}]
    assert changes == [
        {"line": "/escalation-governor goal Ship", "session_id": "s-K3F9Q2ZA"},
        {"name": "nodecode-nachos"},
    ]


def test_config_keeps_every_other_byte_and_hides_secrets(cli, sample):
    before = sample.config.read_text()
    for path, value, cause in (
        ("nachos.prefetch_top_n", "0", "greater than"),
        ("nachos.prefetch_topn", "3", "did you mean"),
    ):
        assert cause in cli(sample, "config", "set", path, value).stderr
    cli(sample, "config", "set", "nachos.prefetch_top_n", "7")
    assert sample.config.read_text() == before.replace('": 5', '": 7')
    assert (
        as_json(cli, sample, "config get nachos.prefetch_top_n"),
        cli(sample, "config", "get", "delx.agent_token").stdout,
    ) == (7, "[set]\n")


def test_no_harmless_setting_opts_in_to_the_hosted_service(cli, home):
    cli(home, "config", "set", "delx.enabled", "true")
    assert as_json(cli, home, "delx status")["mode"] == "local"
    home.config.write_text(cli(home, "config", "example").stdout)
    assert as_json(cli, home, "delx status")["mode"] == "local"
    assert all(member["value"] == member["default"] for member in as_json(cli, home, "config"))


def test_status_and_doctor_on_a_home_in_trouble(cli, sample):
    assert cli(sample, "status").stdout == "3 waiting · 0 stuck · 0 new\n"
    Questions(sample).path.write_text("{")
    configure(sample, {"nachos": {"prefetch_chars": -1, "manifest_char": 1}})
    log_fault(sample.find(sample.root), "claude hook", "it broke")
    cli(sample, "connect", "gemini")
    assert cli(sample, "status").stdout.startswith("? waiting")
    result = cli(sample, "doctor")
    assert result.exit_code == 1
    for part in (
        "questions.json is not valid",
        "nachos.prefetch_chars must",
        "did you mean nachos.manifest_chars",
        "it broke",
        "never run",
        "chmod",
    ):
        assert part in result.stdout


def test_the_cli_and_the_cells_import_nothing_heavy(sample):
    script = f"""
import sys
import cells.agent, cells.delx, cells.fleet, cells.governor, cells.nachos, cells.nodecode, cells.questions
from console.cli.root import celldeck
for verb in ("status", "dq"):
    celldeck(["--home", {str(sample.root)!r}, verb], standalone_mode=False)
print(*{{"textual", "rich", "pydantic", "httpx", "mcp"}} & set(sys.modules), end="", file=sys.stderr)
"""
    subprocess.run(
        [CELLDECK, "--home", sample.root, "status"], check=True, capture_output=True
    )  # validates the config
    assert (
        subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stderr
        == ""
    )


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("keys.nosuch", "z", "no action nosuch"),
        ("keys.deck.quit", "ctrl-x", "is no key"),
        ("keys.questions.cancel", "j", "j would be both"),
        ("keys.editor.save", "ctrl+w", "would be both"),
        ("theme", "nope", "no theme nope"),
    ],
)
def test_keys_and_themes_that_cannot_work_are_refused(cli, home, path, value, cause):
    assert cause in cli(home, "config", "set", f"celldeck.{path}", value).stderr
    assert not home.config.exists()
