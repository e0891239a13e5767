import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cells.fleet.answers import Answer, Unreadable
from cells.fleet.items import find_items
from cells.fleet.lines import find_lines
from cells.fleet.report import item_line
from cells.fleet.store import trimmed
from cells.fleet.suggest import suggestions
from cells.fleet.watches import watch_name
from cells.home import DamagedFile, ServiceError

WRAPPERS = [
    lambda v: [v],
    lambda v: {"data": v, "error": ""},
    json.dumps,
    lambda v: [None, "text", {"id": True}, v],
]

FAILURES = [
    {"message": "Invalid token", "code": 401},
    {"message": "Bad credentials", "documentation_url": "https://example.com", "status": "401"},
    {"errors": [{"message": "Not authorised", "locations": []}], "data": None},
    {"errors": [{"message": "Field timed out"}], "data": {"issues": [{"id": 1}]}},
    {"errors": [{"id": "e1", "status": "403", "title": "Forbidden"}]},
    {"errors": {"token": ["is wrong"]}, "items": []},
    {"id": "req_1", "code": 429, "message": "Slow down"},
    {"id": "unauthorized", "message": "Unable to authenticate you"},
    {"jsonrpc": "2.0", "id": 1, "error": {"code": -32000, "message": "Down"}},
    {"ok": False, "messages": []},
    {"status": "error", "results": []},
    {"data": [], "message": "Rate limit exceeded"},
    {"response": {"statusCode": 503, "items": []}},
    {"detail": "Authentication credentials were not provided."},
    {"code": 16, "message": "Request had invalid credentials", "details": []},
    {"errorMessages": ["Issue does not exist"], "warningMessages": []},
    {"errcode": 40001, "errmsg": "bad grant", "list": []},
    {"status": "OVER_QUERY_LIMIT", "results": []},
    {"Error": {"Code": "Throttling"}, "Items": []},
    {"Success": False, "Data": []},
    {"items": [], "authenticated": False},
    {"total": 0, "hits": [], "timed_out": True},
    "GitHub API error: 401",
    "Error: not signed in",
    "Error executing tool list_mail: quota\n  at line 3",
    "Invalid token",
    "401 Unauthorized",
    "fatal: not a git repository",
    "Failed to fetch issues: timeout",
    "Access denied - path outside allowed directories",
]
UNREADABLE = [
    {"message": "Try again later"},
    {"data": None, "errors": []},
    {"entities": [{"name": "Ana"}], "relations": []},
    ["a", "b"],
    "No token provided",
    "No accounts connected",
    "No active sessions. Please log in.",
    "0 credits remaining",
    "No credentials found",
    "No results: your session has expired",
    "No response from the server",
    "<html><body>Please sign in</body></html>",
    '[{"id": 1}, {"id":',
]
EMPTY = [
    [],
    {},
    "",
    "null",
    {"data": {"messages": []}, "error": None, "errors": []},
    {"items": [], "message": "Fetched successfully", "status": 200},
    {"total_count": 0, "items": None},
    {"resultSizeEstimate": 0},
    {"errcode": 0, "errmsg": "ok", "list": []},
    {"status": "open", "issues": [], "timed_out": False},
    {"message": "No new messages"},
    {"result": "[]"},
    "No results",
    "No matches found",
    "No failed jobs.",
    "No issues match 'invalid token'",
    "Found 0 issues",
    "Could not find any events",
    "Nothing new.",
    "Your inbox is empty",
]


def said(answer):
    return Answer([answer if isinstance(answer, str) else json.dumps(answer)])


@pytest.mark.parametrize("answer", FAILURES + UNREADABLE, ids=str)
def test_an_error_is_never_no_news(answer):
    with pytest.raises(Unreadable) as failure:
        find_items(said(answer), "id")
    assert failure.value.words in said(answer).text()


@pytest.mark.parametrize("answer", FAILURES, ids=str)
def test_an_error_is_never_a_line(answer):
    with pytest.raises(Unreadable):
        find_lines(said(answer))


@pytest.mark.parametrize("answer", EMPTY, ids=str)
def test_a_plainly_empty_answer_has_no_items(answer):
    assert find_items(said(answer), "id") == {}


@pytest.mark.parametrize(
    "answer",
    [
        {"errors": [{"id": 7, "title": "TypeError in checkout", "count": 3}]},
        {"id": 7, "status": "failed", "error": "Tests failed", "branch": "main"},
        [{"id": 7, "code": 500, "message": "A log record"}],
        {"items": [{"id": 7}], "last_sync": {"status": "failed"}},
        'Found 1 issue:\n```json\n[{"id": 7}]\n```',
        'Issues: [{"id": 7}]',
        '{"id": 7}\n{"id": 7}\n',
    ],
    ids=str,
)
def test_items_that_look_like_errors_or_sit_in_prose_are_found(answer):
    assert list(find_items(said(answer), "id")) == ["7"]


def test_damaged_json_and_a_picture_are_named():
    with pytest.raises(Unreadable, match="JSON is damaged"):
        find_items(said('[{"id": 1},]'), "id")
    with pytest.raises(Unreadable, match="no text"):
        find_lines(Answer(media=["image/png"]))


def test_items_in_embedded_resources_come_before_the_resources_themselves():
    answer = Answer(["Here you are"], embedded=['[{"id": 1}]'], resources=[{"uri": "mem://list"}])
    assert list(find_items(answer, "id")) == ["1"]


def test_resource_links_are_items_by_their_uri_or_the_id_field():
    answer = Answer(["Two files"], resources=[{"uri": "file:///a", "name": "a"}, {"uri": "file:///b"}])
    assert list(find_items(answer, "id")) == list(find_lines(Answer(resources=answer.resources)))
    assert list(find_items(answer, "name")) == ["a", "file:///b"]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("[FILE] a\r\n\r\n  [DIR] b \n", ["[FILE] a", "[DIR] b"]),
        ("\ufefferror.log", ["error.log"]),
        ("ERROR disk full\nERROR again", ["ERROR disk full", "ERROR again"]),
        ("[FILE] invalid token.md", ["[FILE] invalid token.md"]),
        ('["a", "b"]', ["a", "b"]),
        ('{"result": "a\\nb"}', ["a", "b"]),
        ("No matches found", []),
    ],
)
def test_each_line_is_an_item(text, lines):
    assert list(find_lines(said(text))) == lines


def test_long_lines_that_open_alike_stay_apart_within_nodecodes_limit():
    ids = list(find_lines(said(f"{'x' * 300}1\n{'x' * 300}2")))
    assert [len(identifier) for identifier in ids] == [200, 200]


@pytest.mark.parametrize(
    ("answer", "suggestion"),
    [
        ([{"title": "A", "state": "open", "number": 1}], [("number", "title")]),
        ({"rows": [{"team_id": 1, "name": "A"}, {"team_id": 1, "name": "B"}]}, [("name", "")]),
        ({"edges": [{"cursor": "c", "node": {"key": "K-1", "summary": "S"}}]}, [("key", "summary")]),
        ("one\ntwo", []),
        ([], []),
    ],
)
def test_the_suggested_id_field_tells_the_items_apart(answer, suggestion):
    assert suggestions(said(answer))[:1] == suggestion


@given(
    st.lists(st.integers() | st.text(min_size=1), unique_by=str, min_size=1),
    st.lists(st.sampled_from(WRAPPERS), max_size=5),
)
def test_outermost_items_are_found_under_any_wrapping(ids, wrappers):
    answer = [{"id": each, "author": {"id": "inner"}, "error": "its own"} for each in ids]
    for wrap in wrappers:
        answer = wrap(answer)
    assert list(find_items(Answer(structured=answer), "id")) == list(map(str, ids))


@pytest.mark.parametrize(
    "failure", [{"successful": False}, {"success": False}, {"error": {"message": "quota"}}]
)
def test_an_answer_that_says_it_failed(failure):
    with pytest.raises(ServiceError, match="says that it failed"):
        find_items(said({"items": [{"id": 1}], "relay": json.dumps(failure)}), "id")


def test_nesting_is_bounded():
    with pytest.raises(DamagedFile, match="nested deeper"):
        find_items(said("[" * 5000 + "]" * 5000), "id")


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
