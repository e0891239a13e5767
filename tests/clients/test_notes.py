"""What Claude Code has learned reaches Codex once it is shared. Run with tests/clients/run."""

import re
from pathlib import Path

import pytest

from cells.home.faults import recent_faults
from cells.nachos.source import INDEX_BYTES, INDEX_LINES
from tests.clients.steps import Ours
from tests.support.memory import git, note_file, write

pytestmark = pytest.mark.clients

PROMPT = "Fix the rounding of refunds"
LEARNED = "The auditors want half to even."
RULE = "Refunds keep their rounding in cents."


def memory_folder_named_in(request):
    """Claude Code tells its model where to keep notes."""
    return Path(re.search(r"/[\w./-]+/\.claude/projects/[\w-]+/memory", request)[0])


def test_a_shared_note_of_claude_codes_reaches_codex_alone(rig, home):
    claude, codex = rig.agent("claude"), rig.agent("codex")
    write(claude.project / "CLAUDE.md", f"## Refund rounding in storage\n{RULE}\n")
    claude.connect()
    codex.connect()
    folder = memory_folder_named_in(claude.run("Look around")[0])
    write(folder / "refunds.md", note_file("Refund rounding", "How refunds are rounded", LEARNED))
    write(folder / "MEMORY.md", "- [Refund rounding](refunds.md)\n")
    assert [(source["path"], source["shared"]) for source in rig.json("nachos", "sources")] == [
        (str(claude.project / "CLAUDE.md"), False),
        (str(folder), False),
    ]
    assert LEARNED not in codex.run(f"{PROMPT}, unshared")[0]

    rig.celldeck("nachos", "share", folder)
    rig.celldeck("nachos", "share", "CLAUDE.md", cwd=claude.project)
    requests = codex.run(f"{PROMPT} now", Ours("nachos_memory_recall", {"query": "auditors"}))
    assert [request.count(LEARNED) for request in requests] == [1, 2]
    assert RULE in requests[0]
    request = claude.run(f"{PROMPT} too")[0]
    assert (request.count(LEARNED), request.count(RULE)) == (0, 1)
    assert not recent_faults(home)


@pytest.mark.parametrize("workplace", ["fix", "shop/src"])
def test_the_memory_folder_is_found_from_a_worktree_or_a_subfolder(rig, workplace):
    git(rig.user / "shop", "init", "commit --allow-empty -m first", "worktree add ../fix")
    claude = rig.agent("claude", workplace)
    claude.connect()
    folder = memory_folder_named_in(claude.run("Look around")[0])
    write(folder / "refunds.md", note_file("Refund rounding", "How refunds are rounded", LEARNED))
    assert [source["path"] for source in rig.json("nachos", "sources")] == [str(folder)]


@pytest.mark.parametrize(("lines", "width"), [(INDEX_LINES + 1, 20), (INDEX_BYTES // 250 + 1, 250)])
def test_an_index_is_called_outgrown_just_when_claude_code_cuts_it(rig, lines, width):
    claude = rig.agent("claude")
    claude.connect()
    folder = memory_folder_named_in(claude.run("Look around")[0])
    notes = [f"- note{number}.".ljust(width - 1, "x") for number in range(lines)]
    write(folder / "MEMORY.md", "\n".join(notes))
    request = claude.run("Look again")[0]
    assert notes[-2] in request
    assert f"cut off, starting at line {lines}" in request
    assert "sees the first" in rig.celldeck("nachos", "sources")
    write(folder / "MEMORY.md", "\n".join(notes[:-1]))
    assert "sees the first" not in rig.celldeck("nachos", "sources")
