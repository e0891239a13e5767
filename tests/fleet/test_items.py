import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cells.fleet.items import find_items, item_line
from cells.fleet.news import trimmed
from cells.fleet.watches import watch_name
from cells.home import DamagedFile, ServiceError

WRAPPERS = [
    lambda v: [v],
    lambda v: {"data": v, "error": ""},
    json.dumps,
    lambda v: [None, "text", {"id": True}, v],
]


@given(
    st.lists(st.integers() | st.text(min_size=1), unique_by=str),
    st.lists(st.sampled_from(WRAPPERS), max_size=5),
)
def test_outermost_items_are_found_under_any_wrapping(ids, wrappers):
    answer = [{"id": each, "author": {"id": "inner"}, "error": "its own"} for each in ids]
    for wrap in wrappers:
        answer = wrap(answer)
    assert list(find_items(answer, "id").items) == list(map(str, ids))


@pytest.mark.parametrize(
    "failure", [{"successful": False}, {"success": False}, {"error": {"message": "quota"}}]
)
def test_an_answer_that_says_it_failed(failure):
    with pytest.raises(ServiceError, match="says that it failed"):
        find_items({"items": [{"id": 1}], "relay": json.dumps(failure)}, "id")


def test_nesting_is_bounded():
    with pytest.raises(DamagedFile, match="nested deeper"):
        find_items(["[" * 5000 + "]" * 5000], "id")


def test_a_line_shows_paths_and_names_at_any_depth():
    item = {"from": {"name": "Ana\nB"}, "meta": [{"subject": "x" * 200}], "n": 0}
    assert (
        item_line("7", item, ["from.name", "subject", "n", "gone"])
        == f"- id=7 | from.name: Ana B | subject: {'x' * 119}… | n: 0"
    )


def test_the_oldest_ids_go_but_none_that_the_tool_still_returns():
    assert trimmed(list("abcde"), {"a"}, 3) == list("ade")
    assert trimmed(list("abc"), set("abc"), 1) == list("abc")


def test_a_watchs_file_name():
    assert (watch_name("../a b/c"), len(watch_name("x" * 99))) == ("..-a-b-c", 64)
