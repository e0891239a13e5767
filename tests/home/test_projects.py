import json
import shutil

import pytest

from cells.home.projects import find_project
from cells.nachos import Memory
from tests.support.memory import git, write

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def repository(folder):
    return git(folder, "init", f"commit --allow-empty -m {folder.name}")


def name(home, folder):
    return find_project(home, folder, claim=True).name


def test_a_repository_that_moved_keeps_its_name_and_a_new_one_in_its_place_does_not_get_it(home, tmp_path):
    shop = repository(tmp_path / "shop")
    assert name(home, shop) == "shop"
    assert name(home, shop.rename(tmp_path / "store")) == "shop"
    assert name(home, repository(tmp_path / "shop")) != "shop"
    assert name(home, tmp_path / "store") == "shop"


def test_a_fresh_clone_in_the_same_place_keeps_the_name(home, tmp_path):
    shop = repository(tmp_path / "shop")
    name(home, shop)
    shop.rename(tmp_path / "backup")
    git(tmp_path, "clone backup shop")
    assert (name(home, shop), name(home, tmp_path / "backup")) == ("shop", "backup")


def test_a_copy_is_another_project_unless_the_original_has_gone(home, tmp_path):
    shop = repository(tmp_path / "shop")
    name(home, shop)
    shutil.copytree(shop, tmp_path / "other-disk")
    assert find_project(home, tmp_path / "other-disk").name == "other-disk"
    shutil.rmtree(shop)
    assert name(home, tmp_path / "other-disk") == "shop"


def test_a_submodule_also_gets_its_parents_memory(home, tmp_path):
    repository(tmp_path / "lib")
    shop = git(repository(tmp_path / "shop"), f"submodule add {tmp_path}/lib vendor/lib")
    assert name(home, shop / "vendor/lib") == "lib"
    for project in ("shop", "lib", "other"):
        Memory(home, project).put(f"Of {project}", "Text")
    assert [entry.title for entry in Memory(home, "lib").shelf().entries] == ["Of shop", "Of lib"]
    assert [entry.title for entry in Memory(home, "shop").shelf().entries] == ["Of shop"]


@pytest.mark.parametrize("planted", ["../../etc", "a\n# heading", "\x1b[2J", ""])
def test_a_name_that_we_could_not_have_given_is_ignored(home, tmp_path, planted):
    members = {"version": 1, "roots": {planted: str(tmp_path / "shop")}, "marks": 7, "parents": {"shop": 7}}
    write(home.own("projects.json"), json.dumps(members))
    assert name(home, tmp_path / "shop") == "shop"
