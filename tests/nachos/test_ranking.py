import math
import os
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cells.home import Refusal
from cells.nachos import Entry, prefetch
from cells.nachos.terms import query_terms
from tests.support.memory import edit_by_hand, titles


def test_bm25_stems_reads_bodies_and_cjk_and_ignores_small_talk(memory):
    memory.put("C++", "Use clang")
    memory.put("C#", "Use dotnet")
    assert titles(memory.rank("how do I drain a host before restarts?")) == ["Staging hosts"]
    assert titles(memory.rank("怎么部署")) == titles(memory.rank("署")) == ["部署流程"]
    assert titles(memory.rank("my C# code")) == ["C#"]
    assert memory.rank("migrating").ranked[0].words == ("migrating",)
    assert memory.rank("ok, thanks! Please continue with it").text == ""


def test_a_hand_edit_counts_at_the_next_call_and_a_broken_index_is_rebuilt(memory, sample):
    assert titles(memory.rank("postgres")) == ["Database"]
    edit_by_hand(memory, "Postgres", "MariaDB!")
    assert (titles(memory.rank("postgres")), titles(memory.rank("mariadb"))) == ([], ["Database"])
    next(sample.cache.glob("index-*")).write_bytes(b"junk" * 500)
    assert titles(memory.rank("mariadb")) == ["Database"]


@given(st.text(st.characters() | st.sampled_from('"*():^- ') | st.sampled_from("部署あ"), max_size=20))
def test_a_prompt_is_never_query_syntax(prompt):
    assert not any(character in term.word for term in query_terms(prompt) for character in '"*():^ \0')


def test_tfidf_is_nodecodes(memory):
    (only,) = memory.rank("deploy now", "tfidf").ranked
    assert only.score == pytest.approx(2 / 9 * (1 + math.log(5 / 2)))
    assert titles(memory.rank("drain", "tfidf")) == []


def inlined(result):
    return [entry.title for entry in result.inlined]


@pytest.mark.parametrize("prompt", ["yes", "commit this", "go on", "looks good, run it again"])
def test_a_prompt_that_needs_nothing_gets_nothing(memory, prompt):
    memory.put("Branches", "Commit on a branch, go through review, and run what looks good.")
    assert memory.rank(prompt).text == ""


def test_each_match_says_why_it_was_inlined_or_not(memory):
    memory.put("Postgres backups", "Postgres backups run nightly.")
    assert [match.why for match in memory.rank("postgres backups").ranked] == [
        prefetch.WHOLE,
        prefetch.FAR_BEHIND,
    ]
    assert [match.why for match in memory.rank("paint the nightly logo blue").ranked] == [prefetch.TOO_WEAK]


@pytest.mark.parametrize(
    ("body", "prompt"),
    [
        ("Call parseConfigFile first.", "how do I parse the config?"),
        ("We parse the config at start.", "parseConfigFile"),
        ("See retry_policy.", "what is the retryPolicy?"),
        ("It is in src/billing/HTTPClient.ts", "the http client for billing"),
        ("It is on GitHub.", "github"),
        ("ระบบนี้ใช้ฐานข้อมูลโพสต์เกรสสำหรับเก็บคำสั่งซื้อ", "ฐานข้อมูล"),
        ("ระบบนี้ใช้ฐานข้อมูลโพสต์เกรสสำหรับเก็บคำสั่งซื้อ", "เราต้องย้ายฐานข้อมูลอย่างไร"),
        ("ລະບົບນີ້ໃຊ້ຖານຂໍ້ມູນໃຫມ່", "ຖານຂໍ້ມູນ"),
        ("ប្រព័ន្ធនេះប្រើមូលដ្ឋានទិន្នន័យថ្មី", "ទិន្នន័យ"),
        ("ဒီစနစ်ကဒေတာဘေ့စ်ကိုသုံးသည်", "ဒေတာဘေ့စ်"),
    ],
)
def test_words_are_found_inside_identifiers_and_in_scripts_without_spaces(memory, body, prompt):
    memory.put("Wanted", body)
    memory.put("Other", "การประชุมประจำสัปดาห์จัดขึ้นทุกวันจันทร์")
    assert inlined(memory.rank(prompt)) == ["Wanted"]


def long_entry(memory):
    filler = [
        f"- Rule {number} is about something else, and takes a line to say so." for number in range(150)
    ]
    filler[40] = "- The kafka consumer needs lag alerts."
    filler[110] = "- Rotate the signing keys with ./rotate.sh."
    memory.put("Handbook", "\n".join(filler))


def test_of_a_long_entry_the_part_that_answers_is_inlined(memory):
    long_entry(memory)
    text = memory.prefetch("how do I rotate the signing keys?", "s").text
    assert "./rotate.sh" in text
    assert "kafka" not in text
    assert text.endswith(prefetch.REST)
    assert len(text) <= 1500
    assert (memory.last_prefetch().session, memory.last_prefetch().keys) == ("s", ("handbook",))


def test_a_part_is_not_given_twice_but_another_part_is(memory):
    long_entry(memory)
    told = memory.rank("rotate the signing keys").fingerprints
    assert memory.rank("signing keys: how to rotate", told=told).ranked[0].why == prefetch.TOLD
    assert "lag alerts" in memory.rank("kafka consumer lag", told=told).text


@given(
    st.lists(
        st.sampled_from(["word ", "\n", "\n\n", "- ", "```\n", "needle ", "部署" * 40, "x" * 400]),
        max_size=60,
    ),
    st.integers(0, 1500),
    st.integers(0, 3000),
)
def test_what_is_inlined_never_passes_the_budget(pieces, chars, cap):
    entry = Entry(f"## T\nneedle\n{''.join(pieces)}".encode(), "general", False)
    match = prefetch.Match(entry, 1, (), stems=(("needl", 1),))
    text = prefetch.inline_relevant([match, match], chars, cap, ()).text
    assert len(text) <= chars
    assert len(text.encode()) <= cap


def test_a_sqlite_without_fts5_is_named(memory, monkeypatch):
    class WithoutFts5(sqlite3.Connection):
        def execute(self, *arguments):
            raise sqlite3.OperationalError("no such module: fts5")

        executescript = execute

    connect = sqlite3.connect
    monkeypatch.setattr(
        sqlite3, "connect", lambda *given, **named: connect(*given, **named, factory=WithoutFts5)
    )
    with pytest.raises(Refusal, match="lacks the FTS5 search"):
        memory.rank("postgres")
    assert titles(memory.rank("postgres", "tfidf")) == ["Database"]


def test_an_index_goes_after_a_week_unused_and_those_in_use_stay(memory, sample):
    folders = (sample.private("indexes"), sample.cache)
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
        for name, days in (("index-old.db", 8), ("index-recent.db", 6), ("other", 8)):
            (folder / name).touch()
            os.utime(folder / name, (0, sample.clock() - days * 86400))
    assert titles(memory.rank("postgres")) == ["Database"]
    for folder in folders:
        left = {path.name for path in folder.iterdir()}
        assert left & {"index-old.db", "index-recent.db", "other"} == {"index-recent.db", "other"}
