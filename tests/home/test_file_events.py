"""Fails if watchfiles changes the private names that we use."""

import os
import threading

from cells.home.file_events import file_events


def test_a_change_made_before_the_first_wait_is_reported(tmp_path):
    folder, stop = os.path.realpath(tmp_path), threading.Event()
    batches = file_events([folder], 30, stop)
    assert next(batches) == set()
    (tmp_path / "file").touch()
    assert f"{folder}/file" in next(batches)
    stop.set()
    assert list(batches) == []


def test_a_quiet_time_gives_an_empty_batch(tmp_path):
    batches = file_events([str(tmp_path)], 0.01, threading.Event())
    assert [next(batches), next(batches)] == [set(), set()]
    batches.close()
