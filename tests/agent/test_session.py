import pytest

from cells.agent import Session
from cells.agent.tool_names import TOOL_NAMES
from cells.agent.tools.toolbox import TOOLS
from cells.delx import Capsule, Delx, Origin
from cells.governor import Governor
from cells.home import BadInput, NotFound
from cells.home.faults import recent_faults
from cells.nachos import Memory
from cells.questions import Questions
from tests.support import configure
from tests.support.capsules import last_capsule


@pytest.fixture
def open_session(sample, tmp_path):
    configure(sample, {})
    (tmp_path / "shop").mkdir()
    return lambda name="s", **options: Session(name, sample, folder=tmp_path / "shop", **options)


def fail(session):
    return session.tool_result("Bash", {"command": "make"}, "Error: no rule", True, 2)


def test_the_manifest_comes_at_the_start_and_then_only_when_it_changes(open_session, sample):
    session = open_session()
    assert "- Deploy notes" in session.start()
    assert (
        session.prompt("deploy it")
        == "Recalled memory\n\n## Deploy notes\nRun the deploy script after the tests."
    )
    assert session.prompt("thanks") == ""
    Memory(sample).put("New", "Fresh")
    assert "► Database" in session.prompt("migrate postgres")
    assert (session.record.project, session.record.title, session.record.state) == (
        "shop",
        "deploy it",
        "working",
    )


def test_the_packet_is_on_the_result_and_in_the_next_round(open_session):
    session = open_session()
    texts = [fail(session), fail(session), fail(session), fail(session), session.round()]
    assert [text.startswith("[escalation governor") for text in texts] == [False, False, True, True, True]


def test_answers_go_once_to_the_session_and_never_to_its_subagent(open_session, sample):
    session = open_session()
    session.start()
    Questions(sample).note("s", "Use staging")
    helper = open_session(agent="helper")
    assert helper.tool_result("Read") + helper.stop() + open_session("t").stop() == ""
    assert "Use staging" in session.stop()
    assert session.record.state == "working"
    assert (session.stop(), session.record.state) == ("", "idle")


def test_everything_fits_the_cap_and_a_crowded_out_manifest_comes_later(open_session, sample):
    Memory(sample).path.write_text("".join(f"## Entry number {n}\nx\n" for n in range(2000)))
    Questions(sample).note("s", "東" * 2000)
    session = open_session(cap=8000)
    texts = [session.prompt(text) for text in ("one", "two", "three")]
    assert all(len(text.encode()) <= 8000 for text in texts)
    assert "東" * 2000 in texts[0]
    assert "more are left out" in texts[1]
    assert texts[2] == ""


async def test_after_a_compaction_the_thread_comes_back_and_nothing_is_sealed(open_session, sample):
    session = open_session()
    session.prompt("Migrate the orders")
    session.prompt("Now the index")
    for question in ("Open?", "Closed?"):
        await session.call_tool("deferred_questions", {"question": question})
    Questions(sample).answer(9, "Tuesday")
    fail(session)
    session.compacting()
    text = session.compacted()
    for part in (
        "Migrate the orders",
        "Now the index",
        "#8 Open?",
        "Tuesday",
        "Bash(make): failed",
        "- Deploy notes",
    ):
        assert part in text
    assert last_capsule(Delx(sample), "shop") is None


def test_seal_on_compact_leaves_a_capsule_that_the_next_session_hears_of(open_session, sample):
    configure(sample, {"celldeck": {"seal_on_compact": True}})
    session = open_session()
    session.prompt("Migrate the orders")
    Delx(sample, Origin("shop")).keep(Capsule("Earlier", "The schema", "The data", refuted="Triggers"))
    fail(session)
    for _ in range(2):
        session.compacting()
    last = last_capsule(Delx(sample), "shop")
    assert (last.done.count("The schema"), last.refuted) == (
        1,
        "Triggers\nBash(make): failed (exit 2): Error: no rule",
    )
    assert "left a capsule" in open_session("t").start()


def test_a_broken_cell_costs_only_its_own_text(open_session, sample):
    Questions(sample).path.write_text("{")
    assert "Recalled memory" in open_session().prompt("deploy")
    assert "questions.json" in recent_faults(sample)[0].message


async def test_tools_follow_the_settings_and_a_refusal_says_how_to_repair_the_call(open_session, sample):
    session = open_session()
    assert set(TOOLS) == set(TOOL_NAMES)
    configure(sample, {"nachos": {"enabled": False}})
    assert {tool["name"] for tool in session.tools()} == {n for n in TOOL_NAMES if "nachos" not in n} - {
        "delx_check"
    }
    assert session.start() == ""
    with pytest.raises(NotFound, match="no tool delx_check"):
        await session.call_tool("delx_check", {"problem": "x"})
    with pytest.raises(BadInput, match=r"option: Extra.*takes: action, question, options"):
        await session.call_tool("deferred_questions", {"question": "Which?", "option": ["a"]})


async def test_a_session_sees_only_its_own_questions_and_their_corrections(open_session, sample):
    session, get = open_session(), {"action": "get", "id": 8}
    await session.call_tool("deferred_questions", {"question": "When?"})
    Questions(sample).answer(8, "Friday")
    Questions(sample).note("s", "No, Monday", corrects=8)
    with pytest.raises(NotFound):
        await open_session("t").call_tool("deferred_questions", get)
    assert "Friday" not in await open_session(agent="helper").call_tool("deferred_questions", get)
    text = await session.call_tool("deferred_questions", get)
    assert text.index("Friday") < text.index("No, Monday")
    assert session.answers() == ""


async def test_a_session_whose_project_cannot_be_named_still_writes_only_for_itself(open_session, sample):
    sample.own().mkdir()
    sample.own("projects.json").write_text("{,}")
    assert " in project/" in await open_session().call_tool(
        "nachos_memory_put", {"title": "DB", "body": "private"}
    )


PATCH = "*** Begin Patch\n*** Update File: a.py\n-x\n+y\n*** Add File: b.py\n+z\n*** End Patch"


@pytest.mark.parametrize(
    ("tool", "arguments", "hint"),
    [
        ("apply_patch", {"command": PATCH}, "apply_patch(a.py b.py)"),
        ("apply_patch", {"command": f"apply_patch <<'END'\n{PATCH}\nEND"}, "apply_patch(a.py b.py)"),
        ("apply_patch", PATCH, "apply_patch(a.py b.py)"),
        ("apply_patch", {"patchText": PATCH}, "apply_patch(a.py b.py)"),
        ("edit", {"filePath": "a.py", "oldString": "x"}, "edit(a.py)"),
    ],
)
def test_the_governor_learns_an_edits_files_however_its_client_spells_them(
    open_session, sample, tool, arguments, hint
):
    open_session().tool_result(tool, arguments, "Done")
    assert Governor(sample).state("s").attempts[-1].hint == hint
