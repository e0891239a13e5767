import errno
import os
import stat
import threading
import time
from dataclasses import replace

import psutil
import pytest

from cells.home import Busy, Conflict, DamagedFile, StorageError, disk, swapping
from cells.home.documents import Document
from cells.home.files import StoredFile
from cells.home.locks import locked
from cells.home.slots import Slot
from tests.support import wait_for_timers
from tests.support.nodecode import replace_without_lock


@pytest.fixture
def shared(home):
    file = StoredFile(home, home.root / "notes" / "file", "test", shared=True)
    file.update(lambda data: (b"first", None))
    return file


def add_ours(data):
    return data + b" ours", None


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def sneak_in_before_the_swap(monkeypatch, file, *versions):
    real, waiting = Slot.swap_with, list(versions)

    def swap(first, second):
        if waiting:
            replace_without_lock(file.path, waiting.pop(0))
        return real(first, second)

    monkeypatch.setattr(Slot, "swap_with", swap)


def test_what_we_create_is_private_and_a_users_mode_stays(shared, home):
    assert (mode(shared.path), mode(shared.path.parent), mode(home.root), mode(home.own())) == (
        0o600,
        0o700,
        0o700,
        0o700,
    )
    shared.path.chmod(0o644)
    shared.update(add_ours)
    assert mode(shared.path) == 0o644


def test_the_file_and_its_folder_are_synced(shared, monkeypatch):
    synced = []
    monkeypatch.setattr(
        os, "fsync", lambda descriptor: synced.append(stat.S_ISDIR(os.fstat(descriptor).st_mode))
    )
    shared.update(add_ours)
    assert synced == [False, True]


def test_our_change_is_applied_again_to_whatever_the_swap_displaced(shared, monkeypatch):
    sneak_in_before_the_swap(monkeypatch, shared, b"second", b"third")
    shared.update(add_ours)
    assert shared.read() == b"third ours"
    assert os.listdir(shared.path.parent) == ["file"]


def test_displaced_bytes_go_back_when_our_change_no_longer_applies(shared, monkeypatch):
    def only_on_the_first(data):
        if data != b"first":
            raise Conflict("too late")
        return add_ours(data)

    sneak_in_before_the_swap(monkeypatch, shared, b"second")
    with pytest.raises(Conflict):
        shared.update(only_on_the_first)
    assert shared.read() == b"second"


def test_with_no_swap_a_change_is_still_noticed_before_the_rename(shared, monkeypatch):
    def slow_change(data):
        if data == b"first":
            replace_without_lock(shared.path, b"second")
        return add_ours(data)

    monkeypatch.setattr(Slot, "swap_with", lambda first, second: False)
    shared.update(slow_change)
    assert shared.read() == b"second ours"


def test_a_symlink_outside_the_home_stays_a_symlink(shared, home):
    link = home.root.parent / "link"
    link.symlink_to(shared.path)
    StoredFile(home, link, "test", shared=True).update(add_ours)
    assert link.is_symlink()
    assert shared.read() == b"first ours"


def test_a_full_disk_is_named_and_leaves_the_file_whole(shared, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StorageError, match=r"cannot write .*file: No space left"):
        shared.update(add_ours)
    assert (shared.read(), os.listdir(shared.path.parent)) == (b"first", ["file"])


def test_a_read_only_home_is_never_touched(home):
    with pytest.raises(StorageError, match="read-only"):
        StoredFile(replace(home, read_only=True), home.config, "test").update(add_ours)
    assert not home.root.exists()


def test_a_held_lock_is_waited_for_only_so_long(home):
    refused = []

    def contend():
        with pytest.raises(Busy) as caught, locked(home, "test", wait=0.05):
            pass
        refused.append(caught.value)

    with locked(home, "test"), locked(home, "test"):
        thread = threading.Thread(target=contend)
        thread.start()
        thread.join()
    assert refused


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"version": 2}', "newer than ours"),
        (b'{"a": NaN}', "NaN"),
        (b"[]", "JSON object"),
        (b"", "not valid JSON"),
        ('{"a": "é"}'.encode("latin-1"), "not UTF-8"),
        ('{"a": 1}'.encode("utf-16"), "not UTF-8"),
        (b'{"a":' + b"[" * 200 + b"]" * 200 + b"}", "nested deeper"),
        (b"[" * 100_000, "nested deeper"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_document_that_cannot_be_read_is_named_and_never_written_over(home, data, cause):
    home.root.mkdir()
    (path := home.root / "thing.json").write_bytes(data)
    with pytest.raises(DamagedFile, match=rf"thing\.json.*{cause}"):
        Document(home, path, "test").edit(lambda members: members.update(b=1))
    assert path.read_bytes() == data


def test_a_file_past_the_limit_is_refused_unread(shared):
    os.truncate(shared.path, 10 * 1024**3)
    with pytest.raises(DamagedFile, match="limit of 64 MB"):
        shared.read()


def test_a_lone_surrogate_is_never_written(home):
    document = Document(home, home.root / "thing.json", "test")
    document.edit(lambda members: members.update(text="a\ud800b"))
    assert document.load()["text"] == "a\ufffdb"


@pytest.mark.parametrize("threads_start", [True, False])
def test_a_large_file_that_is_replaced_is_let_go(shared, monkeypatch, threads_start):
    def refuse(thread):
        raise RuntimeError("can't create new thread at interpreter shutdown")

    if not threads_start:
        monkeypatch.setattr(threading.Timer, "start", refuse)
    large, descriptors = b"x" * disk.MEGABYTE, psutil.Process().num_fds()
    shared.update(lambda data: (large, None))
    shared.update(add_ours)
    assert (shared.read(), os.listdir(shared.path.parent)) == (large + b" ours", ["file"])
    wait_for_timers()
    assert psutil.Process().num_fds() <= descriptors


def test_a_file_that_need_not_be_durable_is_never_synced(home, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: pytest.fail("synced"))
    counters = Document(home, home.own("counters.json"), "test", durable=False)
    counters.edit(lambda members: members.update(calls=1))
    assert counters.load()["calls"] == 1


def test_a_file_that_a_power_cut_left_empty_starts_afresh(home):
    home.own().mkdir(parents=True)
    home.own("counters.json").touch()
    assert Document(home, home.own("counters.json"), "test", durable=False).load() == {"version": 1}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_root_leaves_a_users_files_theirs(shared, home):
    os.chown(shared.path, 1234, 1234)
    os.chown(shared.path.parent, 4321, 4321)
    shared.update(add_ours)
    new = StoredFile(home, shared.path.parent / "inner" / "new", "test", shared=True)
    new.update(lambda data: (b"new", None))
    assert [path.stat().st_uid for path in (shared.path, new.path.parent, new.path)] == [1234, 4321, 4321]


def test_a_mounted_file_is_written_in_place(shared, monkeypatch):
    def mounted(first, second):
        raise OSError(errno.EBUSY, os.strerror(errno.EBUSY))

    monkeypatch.setattr(Slot, "swap_with", mounted)
    shared.update(lambda data: (b"2nd", None))
    assert (shared.read(), os.listdir(shared.path.parent)) == (b"2nd", ["file"])


def test_we_give_up_on_a_file_that_is_always_rewritten_and_leave_its_last_version(shared, monkeypatch):
    monkeypatch.setattr(swapping, "TRYING_SECONDS", 0)
    versions = [b"%d" % number for number in range(swapping.FEWEST_ATTEMPTS)]
    sneak_in_before_the_swap(monkeypatch, shared, *versions)
    with pytest.raises(Busy, match="keeps rewriting"):
        shared.update(add_ours)
    assert shared.read() == versions[-1]


def test_a_rewrite_with_the_same_bytes_costs_no_second_try(shared):
    seen = []

    def change(data):
        seen.append(data)
        replace_without_lock(shared.path, data)
        return add_ours(data)

    shared.update(change)
    assert (seen, shared.read()) == ([b"first"], b"first ours")


@pytest.mark.parametrize("moment", ["before our read", "before our swap"])
def test_an_editors_save_in_place_is_waited_for(shared, home, monkeypatch, moment):
    file = StoredFile(home, shared.path, "test", shared=True, hand_edited=True)
    os.utime(file.path, (0, 0))
    real_swap, editors = Slot.swap_with, []

    def begin_saving():
        editors.append(file.path.open("wb"))

    def finish_saving(seconds):
        if editors and not editors[0].closed:
            with editors[0] as editor:
                editor.write(b"edited")

    def swap(first, second):
        if not editors:
            begin_saving()
        return real_swap(first, second)

    monkeypatch.setattr(time, "sleep", finish_saving)
    monkeypatch.setattr(Slot, "swap_with", swap)
    if moment == "before our read":
        begin_saving()
    file.update(add_ours)
    assert file.read() == b"edited ours"
