import json
import subprocess
import sys

import pytest

from cells.home.faults import log_fault
from cells.questions import Questions
from tests.support import CELLDECK, configure, tree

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
