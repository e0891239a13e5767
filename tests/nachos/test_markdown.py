"""The parse, the splice and the merge, which are pure."""

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from cells.home import BadInput, Conflict
from cells.nachos import EditConflict, Note
from cells.nachos.document import Markdown
from cells.nachos.entries import checked_note
from cells.nachos.hazards import nodecode_would_drop
from cells.nachos.keys import slug
from cells.nachos.merge import merged
from cells.nachos.splice import spliced

LINES = [
    "# ops",
    "#\tmisc",
    "## One",
    "##   Two  ",
    "## 部署",
    "### deep",
    "text",
    "",
    "  ",
    "```",
    "```sh",
    "~~~",
    "---",
    "<!-- c -->",
    "#tag",
]
lines = st.lists(st.sampled_from(LINES), max_size=14)
files = st.builds(
    lambda bom, lines, end, last: (bom + end.join(lines) + last * end).encode(),
    st.sampled_from(["", "\ufeff"]),
    lines,
    st.sampled_from(["\n", "\r\n"]),
    st.integers(0, 2),
)
bodies = st.lists(
    st.sampled_from(["new", "", "### h", "  indented", "```sh\n# c\n\n## d\n```", "~~~\nplain\n~~~"]),
    max_size=4,
).filter(any)


def parse(data):
    return Markdown().revised(data if isinstance(data, bytes) else data.encode(), "memory.md")


def shape(document):
    return [(type(block), block.raw, block.category, block.unclosed) for block in document.blocks]


def notes(document):
    return [entry.note for entry in document.entries]


@given(files)
def test_the_blocks_add_up_to_the_file(data):
    document = parse(data)
    assert document.bom + b"".join(block.raw for block in document.blocks) == data


@given(files, lines, st.integers(0, 120), st.integers(0, 20))
def test_parsing_around_a_change_equals_parsing_afresh(data, inserted, at, removed):
    text = data.decode()
    changed = (text[:at] + "\n".join(inserted) + text[at + removed :]).encode()
    assert shape(parse(data).revised(changed, "")) == shape(parse(changed))


@given(files, bodies, st.integers(0, 20), st.sampled_from(["replace", "add", "remove"]))
def test_a_write_changes_only_its_entry(data, body, number, verb):
    document = parse(data)
    assume(verb == "add" or document.entries)
    old = None if verb == "add" else document.entries[number % len(document.entries)]
    new = (
        None
        if verb == "remove"
        else checked_note(old.title if old else "New", old.category if old else "ops", "\n".join(body))
    )
    try:
        result = spliced(document, old, new)
    except Conflict:
        assert any(block.unclosed for block in document.blocks)
        return
    others = [entry.note for entry in document.entries if entry is not old]
    assert sorted(notes(parse(result.data)), key=repr) == sorted([*others, *filter(None, [new])], key=repr)
    if old:
        index, shift = document.blocks.index(old), len(document.bom)
        assert result.data.startswith(data[: document.starts[index] + shift])
        assert result.data.endswith(data[document.starts[index + 1] + shift :])
    else:
        assert any(
            result.data.startswith(data[:cut]) and result.data.endswith(data[cut:])
            for cut in range(len(data) + 1)
        )
    if b"\r\n" in data and b"\n" not in data.replace(b"\r\n", b""):
        assert b"\n" not in result.data.replace(b"\r\n", b"")


def test_a_fence_with_a_heading_is_hidden_from_nodecode_and_read_back_as_given():
    body = "```sh\n# drain it\n\n./drain.sh\n```"
    document = spliced(parse(""), None, Note("Restart", "ops", body))
    assert document.data == b"# ops\n\n## Restart\n ```sh\n # drain it\n \n ./drain.sh\n ```\n"
    trimmed_by_nodecode = parse(document.data.replace(b" ```sh", b"```sh"))
    assert document.entries[0].body == trimmed_by_nodecode.entries[0].body == body
    assert not nodecode_would_drop(document)


def test_an_open_fence_hides_no_heading_and_is_not_closed_by_ours():
    document = parse("## A\n```\n## B\nb\n")
    assert [entry.title for entry in document.entries] == ["A", "B"]
    result = spliced(document, None, Note("C", "general", "```\nc\n```"))
    assert [entry.title for entry in result.entries] == ["A", "B", "C"]


@pytest.mark.parametrize("opener", ["```", "```sh"])
@pytest.mark.parametrize("later", ["```\nx\n```", "```py\nx\n```", "````\n# x\n````", "```md\n## x\n```"])
def test_an_open_fence_does_not_pair_with_a_later_entrys(opener, later):
    rest = f"## B\nb\n# ops\n## C\n{later}\n## D\n```\nd\n```\n"
    document = parse(f"## A\n{opener}\na\n{rest}")
    assert [entry.title for entry in document.entries] == ["A", "B", "C", "D"]
    assert spliced(document, document.entries[0], None).data.decode() == rest


@pytest.mark.parametrize("more", ["", "```sh\nls\n```\n", "```\nls\n```\n", "```md\n## Other\n```\n"])
def test_a_closed_fence_may_hold_an_entrys_heading(more):
    document = parse(f"## A\n```md\n## Template\n```\n{more}## B\nb\n")
    assert [entry.title for entry in document.entries] == ["A", "B"]


def test_many_open_fences_are_each_looked_at_once():
    assert len(parse("## A\n```sh\n" * 30_000).entries) == 30_000
    assert len(parse("## A\n```sh\n" * 30_000 + "```\n").entries) == 30_000


@pytest.mark.parametrize(
    ("title", "body", "cause"),
    [
        ("T", "a\n## b", "line 2 of the body is a heading"),
        ("T", "a\r# b", "line 2 of the body is a heading"),
        ("T", "```\na", "not closed"),
        ("T\n## U", "a", "one line"),
        (" ", "a", "title is empty"),
        ("T", "東" * 400_000, "limit of 1 MB"),
        ("T", " \n", "body is empty"),
        ("T", "    # comment\n    ls", "opens with an indented # line"),
        ("T", "\n\t## x", "opens with an indented # line"),
    ],
    ids=range(9),
)
def test_what_cannot_be_an_entry(title, body, cause):
    with pytest.raises(BadInput, match=cause):
        checked_note(title, "", body)


def test_what_nodecode_would_drop():
    document = parse(
        "intro\n# a\nloose\n## C++\na\n## C#\nb\n## Fenced\n```\n# x\n```\n## Fine\nc\n## Empty\n"
    )
    risks = {block.raw.split(b"\n")[0]: reason for block, reason in nodecode_would_drop(document).items()}
    assert set(risks) == {b"intro", b"# a", b"## C++", b"## Fenced", b"## Empty"}
    assert "'C#'" in risks[b"## C++"]


@pytest.mark.parametrize(
    "titles",
    [
        (
            "Deploy notes",
            "deploy  NOTES.",
            "Deploy: notes!",
            "deploy-notes",
            "Deploy - (notes) ?",
            "“Deploy”, notes?",
            "Deploy — notes",
        ),
        ("A/B", "a / b"),
        ("Café", "CAFE\u0301"),
        ("部署流程", "部署 流程。"),
        ("Bob's list", "Bob’s list"),
    ],
)
def test_titles_that_are_the_same(titles):
    assert len(set(map(slug, titles))) == 1


def test_titles_that_differ():
    titles = (
        "部署",
        "数据库",
        "C++",
        "C#",
        *("Bash $?", "Bash $!", "cd ..", "cd -", "cd .", "int[]", "int", "Use ??", "Use ?."),
        "C",
        "café",
        "cafe",
        ".env",
        "env",
        "v1.2",
        "v12",
        "v1-2",
        "-1",
        "1",
        "!=",
        "=",
        "🚀",
        "🐛",
        "?",
        "!",
        "का",
        "कि",
    )
    assert len(set(map(slug, titles))) == len(titles)


def test_edits_to_different_lines_merge_and_others_show_both():
    base = Note("T", "c", "one\ntwo\nthree")
    assert merged(base, Note("U", "c", "ONE\ntwo\nthree"), Note("T", "d", "one\nTWO\nthree\nfour")) == Note(
        "U", "d", "ONE\nTWO\nthree\nfour"
    )
    with pytest.raises(EditConflict) as conflict:
        merged(base, Note("T", "c", "one\nmine\nthree"), Note("T", "c", "one\ntheirs\nthree"))
    assert conflict.value.draft.body == "one\n<<<<<<< yours\nmine\n=======\ntheirs\n>>>>>>> on disk\nthree"
    with pytest.raises(BadInput, match="still shows both"):
        merged(conflict.value.base, conflict.value.draft, conflict.value.base)


@given(*[st.lists(st.sampled_from("abcdef"), max_size=6, unique=True)] * 3)
def test_a_merge_never_loses_a_line_that_either_side_added(base, mine, theirs):
    try:
        result = merged(*(Note("T", "c", "\n".join(lines)) for lines in (base, mine, theirs)))
    except EditConflict as conflict:
        result = conflict.draft
    assert {*mine, *theirs} - set(base) <= set(result.body.split("\n"))
