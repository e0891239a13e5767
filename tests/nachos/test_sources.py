import os

import pytest

from cells.home import BadInput, NotFound
from cells.home.sessions import Sessions
from cells.nachos import Memory, Sources
from tests.support.memory import git, has_worked, note_file, shop_with_notes, write


@pytest.fixture
def shop(home, tmp_path):
    return shop_with_notes(home, tmp_path)


@pytest.fixture
def sources(home):
    return Sources(home, {"CLAUDE.md": "claude", "AGENTS.md": "codex", "GEMINI.md": "gemini"})


def given(home, session):
    return [entry.title for entry in Memory(home, "shop").for_session(session).shelf().entries]


def test_nothing_is_shared_unasked_and_no_client_gets_what_it_loads(home, shop, sources):
    assert given(home, "codex") == given(home, "claude") == []
    for source in sources.all():
        sources.share(source.path)
    assert given(home, "codex") == ["CLAUDE.md", "Linting", "Refund rounding"]
    assert given(home, "claude") == ["Fixtures"]
    sources.unshare(shop.root / "AGENTS.md")
    assert given(home, "claude") == []


def test_a_share_reaches_no_other_project(home, shop, sources, tmp_path):
    sources.share(shop.learned)
    (tmp_path / "other").mkdir()
    assert given(home, has_worked(home, "codex", tmp_path / "other", session="elsewhere")) == []


@pytest.mark.parametrize("joined_by", ["link", "import"])
def test_a_file_that_a_client_loads_under_another_name_is_listed_once_and_not_given_to_it(
    home, shop, sources, joined_by
):
    (shop.root / "CLAUDE.md").unlink()
    if joined_by == "link":
        (shop.root / "CLAUDE.md").symlink_to("AGENTS.md")
    else:
        write(shop.root / "CLAUDE.md", "@AGENTS.md\n")
    assert [source.name for source in sources.all()].count("AGENTS.md") == 1
    sources.share(shop.root / "AGENTS.md")
    assert given(home, "claude") == []
    assert given(home, has_worked(home, "gemini", shop.root)) == ["Fixtures"]


def test_imports_are_followed_through_a_circle_but_not_in_code(shop, sources):
    write(shop.root / "CLAUDE.md", "See @docs/a.md and `@docs/c.md`, not @.env or @missing.md\n")
    write(shop.root / "docs/a.md", "@b.md\n")
    write(shop.root / "docs/b.md", "@a.md\n")
    write(shop.root / "docs/c.md", "Unused\n")
    write(shop.root / ".env", "KEY=1\n")
    names = [source.name for source in sources.all()]
    assert names == ["AGENTS.md", "CLAUDE.md", "docs/a.md", "docs/b.md", "memory/"]


def test_a_worktree_has_its_projects_sources(home, sources, tmp_path):
    root = write(tmp_path / "shop/CLAUDE.md", "## Linting\nRun ruff.\n").parent
    git(root, "init", "add .", "commit -m first", "worktree add ../fix")
    has_worked(home, "claude", tmp_path / "fix")
    has_worked(home, "codex", tmp_path / "fix")
    (source,) = sources.share(tmp_path / "fix/CLAUDE.md")
    assert source.path == root / "CLAUDE.md"
    assert (given(home, "codex"), given(home, "claude")) == (["Linting"], [])


def test_a_worktree_that_was_removed_is_no_project_of_its_own(home, shop, sources, tmp_path):
    has_worked(home, "claude", tmp_path / "removed", shop.learned, session="old", project="shop")
    assert [source.project for source in sources.all()] == ["shop"] * 3


def test_a_link_put_there_after_the_choice_shares_nothing(home, shop, sources, tmp_path):
    diary = write(tmp_path / "diary.md", "## Diary\nPrivate.\n")
    sources.share(shop.root / "CLAUDE.md")
    sources.share(shop.learned)
    (shop.root / "CLAUDE.md").unlink()
    (shop.root / "CLAUDE.md").symlink_to(diary)
    (shop.learned / "diary.md").symlink_to(diary)
    assert given(home, "codex") == ["Refund rounding"]


def test_odd_files_in_a_folder_hide_no_note(home, shop, sources):
    os.mkfifo(shop.learned / "pipe.md")
    (shop.learned / "loop.md").symlink_to("loop.md")
    (shop.learned / "latin.md").write_bytes(b"Caf\xe9\n")
    write(shop.root / "CLAUDE.md", f"@{'long' * 100}.md and @~nobody-at-all/x.md\n")
    sources.share(shop.learned)
    assert given(home, "codex") == ["Refund rounding"]


def test_the_home_cannot_name_a_source(home, sources, tmp_path):
    folder = write(tmp_path / "private/CLAUDE.md", "Private.\n").parent
    Sessions(home).record("s", client="claude", folder=str(folder))
    assert sources.all() == []


def test_only_a_whole_source_can_be_shared(shop, sources):
    with pytest.raises(BadInput, match="shared whole"):
        sources.share(shop.learned / "refunds.md")
    with pytest.raises(NotFound, match="not a source"):
        sources.share(write(shop.root / "README.md", "Hello"))


def test_a_shared_folder_is_followed_and_cannot_be_changed_by_an_agent(home, shop, sources):
    sources.share(shop.learned)
    memory = Memory(home, "shop")
    assert memory.for_session("codex").rank("flaky webhooks").text == ""
    write(shop.learned / "hooks.md", note_file("Webhooks", "They are flaky", "Retry twice."))
    assert "Retry twice." in memory.for_session("codex").rank("flaky webhooks").text
    with pytest.raises(BadInput, match="only shared with you"):
        memory.for_session("codex").remove("Webhooks")


def test_no_copy_of_a_note_goes_in_the_home_or_the_cache(home, shop, sources):
    sources.share(shop.learned)
    file = sources.file(shop.learned / "refunds.md")
    note = file.recall("refund rounding").note
    file.edit(note, note._replace(body=f"{note.body}\nAuditors insist."))
    assert Memory(home, "shop").for_session("codex").prefetch("refund rounding", "codex").text
    assert [version.note for version in file.history()] == [note]
    for top in (home.root, home.cache):
        for folder, _, names in os.walk(top):
            for name in names:
                with open(os.path.join(folder, name), "rb") as kept:
                    assert b"refund" not in kept.read().lower()
