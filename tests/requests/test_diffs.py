import difflib

import pytest

from cells.agent.clients.shared.described import writing_request
from cells.requests import diff_of

LINES = [f"line {number}" for number in range(1, 5001)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (LINES, [*LINES[:2500], "changed", *LINES[2501:]]),
        (LINES, [*LINES[:2500], "added", *LINES[2500:2600], *LINES[2601:]]),
        (LINES, [*LINES, "last"]),
        (LINES, LINES[1:]),
        (LINES, LINES),
        ([], ["new"]),
        (["a"], ["a", "a"]),
    ],
    ids=range(7),
)
def test_a_small_edit_shows_only_its_change_however_long_the_file(old, new):
    wanted = "\n".join(difflib.unified_diff(old, new, "f", "f", lineterm=""))
    assert diff_of("f", "\n".join(old), "\n".join(new)) == wanted


def test_a_change_too_long_to_compare_shows_as_replaced():
    new = [*LINES[:100], *reversed(LINES[100:])]
    lines = diff_of("f", "\n".join(LINES), "\n".join(new)).splitlines()
    assert lines[2] == "@@ -98,4903 +98,4903 @@"
    assert [line[1:] for line in lines[3:] if line.startswith("+")] == new[97:]


def test_a_write_to_a_device_is_shown_without_reading_the_device():
    assert writing_request("/dev/zero", "x", "").body.endswith("@@ -0,0 +1 @@\n+x")
