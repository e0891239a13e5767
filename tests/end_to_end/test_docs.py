"""The manual says what the product does."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from console.views.settings.catalog import MEMBERS
from tests.support.manual import blocks, ready_for_examples

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh|python")], ids=lambda page: page.name
)
def test_the_examples_run(page, sample, mailbox, tmp_path):
    ready_for_examples(sample)
    environment = os.environ | {
        "NODECODE_HOME": str(sample.root),
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
    }
    for language, code in blocks(page, "sh|python"):
        command = ["bash", "-ec"] if language == "sh" else [sys.executable, "-c"]
        code = code.replace("http://127.0.0.1:8787/mcp", mailbox.url)
        ran = subprocess.run([*command, code], env=environment, cwd=tmp_path, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        assert ran.stdout
    if page.name == "agents.md":
        assert "## Deploy notes (ops)" in ran.stdout


def test_ci_runs_the_readmes_test_command():
    assert blocks(PAGES[0], "console")[1][1].strip() in (ROOT / ".ci/run").read_text()


def test_links_lead_somewhere():
    links = [page.parent / link for page in PAGES for link in re.findall(r"\]\(([^)#]+)", page.read_text())]
    assert [link for link in links if not link.exists()] == []


def test_every_setting_is_in_the_manual_and_the_example(cli, home):
    manual = "".join(page.read_text() for page in PAGES)
    assert [path for path, member in MEMBERS.items() if f"{member.name}`" not in manual] == []
    assert (ROOT / "docs/config.example.jsonc").read_text() == cli(home, "config", "example").stdout
