import tempfile
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cells.home import tail
from cells.home.tail import Follower, append_line, lines_before, lines_from


@given(st.text("ab\r\n", max_size=60), st.integers(1, 9), st.integers(1, 12))
def test_lines_are_the_same_in_both_directions(text, chunk, limit):
    with mock.patch.multiple(tail, CHUNK=chunk, LINE_LIMIT=limit), tempfile.TemporaryFile() as file:
        file.write(text.encode())
        file.flush()
        forward, backward = list(lines_from(file, 0)), list(lines_before(file))
    assert forward == backward[::-1]
    lines = text.encode().splitlines(keepends=True)
    assert [line.data for line in forward] == [
        line if len(line.rstrip(b"\r\n")) <= limit else None for line in lines
    ]


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "log"
    follower = Follower(path, 0, lambda data: data.endswith(b"}"))
    yield path, lambda: [line.data.strip() for line in follower.read() if line.data.strip()]
    follower.close()


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def test_a_half_written_line_waits_and_a_whole_one_does_not(log):
    path, read = log
    assert read() == []
    append(path, b"one\n{tw")
    assert read() == [b"one"]
    append(path, b"o}")
    assert read() == [b"{two}"]
    append_line(path, b"three")
    assert read() == [b"three"]


def test_truncation_is_noticed_even_when_the_file_has_grown_back(log):
    path, read = log
    path.write_bytes(b"one\n")
    read()
    path.write_bytes(b"other\nlonger\n")
    assert read() == [b"other", b"longer"]


def test_rotation_loses_no_line(log):
    path, read = log
    path.write_bytes(b"one\n")
    read()
    append(path, b"two\n")
    path.rename(path.with_suffix(".1"))
    path.write_bytes(b"three\n")
    assert read() == [b"two", b"three"]


def test_lines_that_end_in_cr_are_followed_and_appended_to(log):
    path, read = log
    path.write_bytes(b"one\rtwo\r")
    assert read() == [b"one", b"two"]
    append_line(path, b"three")
    assert read() == [b"three"]


def test_reading_backwards_stops_after_so_many_bytes(tmp_path):
    path = tmp_path / "log"
    path.write_bytes(b"first\n" + b"x" * 3_000_000 + b"\nlast\n")
    with path.open("rb") as file:
        assert [line.data for line in lines_before(file, most_bytes=1_000_000)] == [b"last\n"]
        assert [line.data for line in lines_before(file)] == [b"last\n", None, b"first\n"]
