import os
import stat

import pytest

from cells.home import Home, StorageError
from cells.home.disk import read_bytes
from cells.home.documents import Document, Folder, private_document
from cells.home.files import StoredFile
from cells.home.locks import locked
from cells.home.secrets import read_token
from cells.home.tail import Follower, append_line, opened


def write(data):
    return b"written", None


def read_log(home, path):
    with opened(path, home=home) as file:
        return file.read()


USES = {
    "read": lambda home, path: read_bytes(path, home=home),
    "load": lambda home, path: Document(home, path, "test").load(),
    "write": lambda home, path: StoredFile(home, path, "test").update(write),
    "swap": lambda home, path: StoredFile(home, path, "test", shared=True).update(write),
    "append": lambda home, path: append_line(path, b"line", home=home),
    "log": read_log,
    "follow": lambda home, path: list(Follower(path, 0, bool, home=home).read()),
    "token": lambda home, path: read_token(path, home=home),
}


@pytest.fixture
def elsewhere(tmp_path, home):
    home.own().mkdir(parents=True)
    folder = tmp_path / "elsewhere"
    folder.mkdir()
    (folder / "file.json").write_text("{}")
    yield folder
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"file.json": "{}"}


@pytest.mark.parametrize("use", USES)
def test_a_file_that_is_a_link_is_refused_by_name(home, elsewhere, use):
    home.own("file.json").symlink_to(elsewhere / "file.json")
    with pytest.raises(StorageError, match=r"file\.json is a link"):
        USES[use](home, home.own("file.json"))


@pytest.mark.parametrize("use", USES)
def test_a_folder_that_is_a_link_is_refused_by_name(home, elsewhere, use):
    home.own("inner").symlink_to(elsewhere)
    with pytest.raises(StorageError, match="inner is a link"):
        USES[use](home, home.own("inner", "file.json"))


def test_a_linked_folder_is_not_scanned_pruned_or_removed_from(home, elsewhere):
    home.own("inner").symlink_to(elsewhere)
    folder = Folder(home.own("inner"), ".json", str, home=home)
    file = StoredFile(home, home.own("inner", "file.json"), "test")
    for use in (folder.read, lambda: folder.prune(2**40), file.remove):
        with pytest.raises(StorageError, match="inner is a link"):
            use()


def test_no_lock_file_is_made_through_a_link(home, elsewhere):
    home.own("locks").mkdir()
    home.own("locks", "test.lock").symlink_to(elsewhere / "new")
    with pytest.raises(StorageError, match="is a link"), locked(home, "test"):
        pass


def test_a_link_in_the_place_of_our_temporary_file_is_replaced(home, elsewhere):
    home.own(".file.json.celldeck-tmp").symlink_to(elsewhere / "file.json")
    StoredFile(home, home.own("file.json"), "test").update(write)
    assert home.own("file.json").read_bytes() == b"written"


def test_a_named_pipe_hangs_no_reader(home):
    home.own().mkdir(parents=True)
    os.mkfifo(home.own("pipe"))
    os.mkfifo(home.root / "history.db.lock")
    assert read_bytes(home.own("pipe"), home=home) == b""
    assert not home.nodecode_is_running()


def test_the_home_and_its_config_may_be_links(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "real")
    home = Home(tmp_path / "link")
    home.config.symlink_to(tmp_path / "dotfile")
    StoredFile(home, home.config, "config", shared=True).update(write)
    assert home.config.is_symlink()
    assert (tmp_path / "dotfile").read_bytes() == b"written"


def test_the_private_folder_is_closed_to_others_throughout(home):
    home.private().mkdir(parents=True)
    home.private().chmod(0o755)
    home.private().parent.chmod(0o755)
    private_document(home, "a", "b", "c.json").edit(lambda members: members.update(x=1))
    folders = [home.private().parent, home.private(), home.private("a"), home.private("a", "b")]
    assert {stat.S_IMODE(folder.stat().st_mode) for folder in folders} == {0o700}


def test_doctor_names_a_link(home, elsewhere, cli):
    home.own("sessions").symlink_to(elsewhere)
    assert "celldeck/sessions is a link" in cli(home, "doctor").output
