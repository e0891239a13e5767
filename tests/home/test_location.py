import shutil
import subprocess

import pytest

from cells.home import BadInput, Home, NotFound
from cells.home.projects import find_project
from cells.home.sessions import SILENT, WORKING, Sessions
from tests.support.nodecode import holding


def test_the_first_match_wins(scratch_user, monkeypatch, tmp_path):
    default = scratch_user / ".nodecode"
    assert Home.find().root == default
    (default / "profiles/work").mkdir(parents=True)
    (default / "active-profile").write_text("gone\n")
    assert Home.find().root == default
    (default / "active-profile").write_text("\ufeffwork\r\n")
    monkeypatch.setenv("NODECODE_HOME", "  ")
    assert Home.find().root == default / "profiles/work"
    monkeypatch.setenv("NODECODE_HOME", str(tmp_path))
    assert Home.find().root == tmp_path
    assert Home.find(profile="default").root == default
    assert Home.find("~/elsewhere", "work").root == scratch_user / "elsewhere"


def test_a_profile_must_be_well_named_and_exist():
    with pytest.raises(NotFound, match="no profile work"):
        Home.find(profile="work")
    with pytest.raises(BadInput, match="not a profile name"):
        Home.find(profile="../work")


def test_nodecode_runs_only_while_its_lock_is_held(home):
    assert not home.nodecode_is_running()
    with holding(home):
        assert home.nodecode_is_running()
    assert not home.nodecode_is_running()


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_worktrees_and_subfolders_are_one_project(home, tmp_path):
    git = ["git", "-C", tmp_path / "shop", "-c", "user.name=t", "-c", "user.email=t@example.com"]
    (tmp_path / "shop/src").mkdir(parents=True)
    for arguments in ("init -b main", "commit --allow-empty -m start", "worktree add -b fix ../shop-fix"):
        subprocess.run([*git, *arguments.split()], check=True, capture_output=True)
    found = [find_project(home, tmp_path / folder) for folder in ("shop/src", "shop-fix")]
    assert [(project.name, project.branch) for project in found] == [("shop", "main"), ("shop", "fix")]
    assert not home.root.exists()


def test_two_projects_with_one_folder_name_get_different_names(home, tmp_path):
    for owner in ("acme", "globex"):
        (tmp_path / owner / "api").mkdir(parents=True)
    names = [
        find_project(home, tmp_path / owner / "api", claim=True).name for owner in ("acme", "globex", "acme")
    ]
    assert names == ["api", "globex-api", "api"]


def test_sessions_resolve_by_prefix_and_fall_silent(sample, clock):
    sessions = Sessions(sample)
    for name in ("abc-1", "abc-2", "../odd id"):
        sessions.record(name, state=WORKING)
    assert sessions.resolve("../") == "../odd id"
    assert sessions.resolve("x", also=["xyz"]) == "xyz"
    with pytest.raises(BadInput, match="abc-1 or abc-2"):
        sessions.resolve("abc")
    assert len(list(sessions.path.iterdir())) == 3
    assert sessions.get("abc-1").activity(clock.now + 3600) == SILENT


def test_a_name_is_not_passed_on_when_its_folder_is_gone(home, tmp_path):
    assert [find_project(home, tmp_path / owner / "site", claim=True).name for owner in "ab"] == [
        "site",
        "b-site",
    ]
