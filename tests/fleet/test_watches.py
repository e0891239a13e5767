import asyncio
import json

import pytest

from cells.fleet import GATE, Fleet, Query
from cells.home import BadConfig, Conflict, DamagedFile, NotFound, ServiceError
from tests.support import configure, tree
from tests.support.loopback import Reply, serving
from tests.support.mcp_servers import old_mailbox, sdk_mailbox

MAIL = Query("LIST_MAIL")


def state(home):
    return json.loads((home.root / "fleet-policy/LIST_MAIL.state.json").read_text())


@pytest.mark.parametrize(
    "server",
    [sdk_mailbox, lambda: sdk_mailbox(json_response=False), old_mailbox],
    ids=["json", "stream", "2025-06-18"],
)
async def test_baseline_then_news_once_then_the_gate(fleet, home, server):
    with server() as mailbox:
        configure(home, {"fleet-policy": {"server_url": mailbox.url}})
        assert (await fleet.news(MAIL)).text == f"LIST_MAIL: baseline, recorded 1 id\n{GATE}"
        mailbox.add("m2")
        assert (await fleet.news(MAIL)).text == "LIST_MAIL: 1 new item\n- id=m2 | title: About m2"
        assert (await fleet.news(MAIL)).text == GATE
    assert list(state(home)) == ["version", "tool", "id_field", "updated_at", "seen"]
    assert state(home)["seen"] == ["m1", "m2"]


async def test_items_past_max_new_come_next_time_even_if_the_tool_drops_them(fleet, mailbox):
    await fleet.news(MAIL._replace(max_new=2))
    mailbox.add("a", "b", "c")
    first = await fleet.news(MAIL)
    mailbox.items = []
    assert (list(first.items), first.more, list((await fleet.news(MAIL)).items)) == (["a", "b"], 1, ["c"])


async def test_a_dry_run_records_nothing_and_two_calls_at_once_report_an_item_once(fleet, home, mailbox):
    await fleet.news(Query("ROWS"))
    mailbox.add("a")
    before = tree(home.root)
    assert list((await fleet.preview(Query("ROWS"))).items) == ["a"]
    assert tree(home.root) == before
    both = await asyncio.gather(
        *(asyncio.to_thread(asyncio.run, Fleet(home).news(Query("ROWS"))) for _ in range(2))
    )
    assert sorted(len(news.items) for news in both) == [0, 1]


async def test_news_that_could_not_be_handed_over_is_not_marked(fleet, mailbox):
    await fleet.news(MAIL)
    mailbox.add("a")
    with pytest.raises(ZeroDivisionError):
        await fleet.news(MAIL, lambda news: 1 / 0)
    assert list((await fleet.news(MAIL)).items) == ["a"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (RuntimeError("quota"), "quota"),
        ("Error: not signed in", "not signed in"),
        ({"successful": False, "items": [{"id": "x"}]}, "says that it failed"),
        ("x" * 17_000_000, "limit of 16 MB"),
    ],
    ids=["error", "text", "unsuccessful", "huge"],
)
async def test_a_failed_read_marks_nothing_and_shows_on_the_watch(fleet, home, mailbox, answer, cause):
    await fleet.news(MAIL)
    mailbox.answer = answer
    with pytest.raises(ServiceError, match=cause):
        await fleet.news(MAIL)
    assert state(home)["seen"] == ["m1"]
    assert cause in fleet.watches()[0].error


async def test_a_slow_absent_or_refusing_server(fleet, home, mailbox):
    mailbox.delay = 30
    with serving(lambda request: Reply({}, 401)) as port:
        for url, cause in (
            (mailbox.url, "within 1 s"),
            ("http://127.0.0.1:9/mcp", "cannot read from"),
            (f"http://127.0.0.1:{port}", "401: check the token"),
        ):
            configure(home, {"fleet-policy": {"server_url": url}, "celldeck": {"fleet_timeout_seconds": 1}})
            with pytest.raises(ServiceError, match=cause):
                await fleet.news(MAIL)
    assert fleet.watches() == []


@pytest.mark.parametrize("content", ["{", "{}", '{"seen": "m1"}', '{"seen": [{}]}'])
async def test_a_corrupt_state_file_is_a_refusal(fleet, home, content):
    (path := home.root / "fleet-policy/LIST_MAIL.state.json").parent.mkdir(parents=True)
    path.write_text(content)
    with pytest.raises(DamagedFile, match=r"LIST_MAIL\.state\.json"):
        await fleet.news(MAIL)
    assert path.read_text() == content
    assert fleet.watches()[0].problem


async def test_a_name_stays_tied_to_its_tool_id_field_and_arguments(fleet, mailbox):
    await fleet.news(Query("LIST_MAIL", {"folder": "spam"}, watch="w"))
    for other in (
        Query("ROWS", watch="w"),
        Query("LIST_MAIL", {}, watch="w"),
        Query("LIST_MAIL", None, "n", watch="w"),
    ):
        with pytest.raises(Conflict, match="fleet forget w"):
            await fleet.news(other)
    await fleet.news(Query("LIST_MAIL", watch="w"))
    assert mailbox.calls == [{"folder": "spam"}] * 2


async def test_a_wrong_id_field_records_no_baseline_and_can_be_corrected(fleet, mailbox):
    fleet.add(MAIL._replace(id_field="number"))
    with pytest.raises(ServiceError, match=r"may be wrong.*First.*try the id field 'id'"):
        await fleet.news(MAIL)
    fleet.add(MAIL._replace(id_field="id"))
    assert (await fleet.news(MAIL)).baseline == 1


async def test_an_error_in_place_of_the_first_answer_records_no_baseline(fleet, mailbox):
    mailbox.answer = {"message": "Invalid token", "code": 401}
    with pytest.raises(ServiceError, match="Invalid token"):
        await fleet.news(MAIL)
    mailbox.answer = None
    assert (await fleet.news(MAIL)).baseline == 1


async def test_a_tool_that_the_server_lacks_is_refused_with_the_near_ones(fleet, mailbox):
    with pytest.raises(NotFound, match="did you mean LIST_MAIL"):
        await fleet.check(fleet.draft(Query("list_mails")))


async def test_a_server_that_cannot_be_reached_is_only_a_warning(fleet):
    with serving(lambda request: Reply({}, 503)) as port:
        (warning,) = await fleet.check(fleet.draft(MAIL, server=f"http://127.0.0.1:{port}"))
    assert "HTTP 503" in warning


async def test_a_sample_suggests_the_id_field_and_records_nothing(fleet, mailbox):
    mailbox.answer = [{"number": 7, "subject": "Hello"}]
    sample = await fleet.sample(fleet.draft(MAIL))
    best = sample.readings[0]
    assert (best.watch.id_field, best.lines) == ("number", ("- id=7 | subject: Hello",))
    assert fleet.watches() == []


async def test_a_tool_that_changes_things_needs_the_operator(fleet, mailbox):
    with pytest.raises(ServiceError, match="not read-only"):
        await fleet.news(Query("PURGE"))
    assert mailbox.calls == []
    fleet.add(Query("PURGE"))
    assert (await fleet.news(Query("PURGE"))).baseline == 1


async def test_each_token_goes_only_to_its_own_server(fleet, home, mailbox, monkeypatch, tmp_path):
    configure(home, {"fleet-policy": {"server_url": mailbox.url, "token_env": "MAIL_TOKEN"}})
    with pytest.raises(BadConfig, match="MAIL_TOKEN is not set"):
        await fleet.news(MAIL)
    monkeypatch.setenv("MAIL_TOKEN", "first-secret")
    (tmp_path / "token").write_text("second-secret\r\n")
    with sdk_mailbox() as other:
        fleet.add(Query("LIST_MAIL", watch="bare"), server=other.url)
        fleet.add(Query("LIST_MAIL", watch="own"), server=other.url, token_file=str(tmp_path / "token"))
        for watch in (None, "bare", "own"):
            await fleet.news(Query("LIST_MAIL", watch=watch))
        other.answer = {"error": "second-secret is not known"}
        with pytest.raises(ServiceError, match=r"\*\*\* is not known"):
            await fleet.news(Query("LIST_MAIL", watch="own"))
    assert (mailbox.tokens, other.tokens) == ({"Bearer first-secret"}, {"Bearer second-secret"})
    assert not any(b"-secret" in data for data in tree(home.root).values() if data)
