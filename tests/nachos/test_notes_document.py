import pytest
from hypothesis import given
from hypothesis import strategies as st

from cells.nachos import NotesFile
from cells.nachos.notes_document import NotesDocument
from tests.support.memory import note_file, write

PIECES = [
    "---\n",
    "name: N\n",
    "description: D\n",
    "# A\n",
    "## B\n",
    "### C\n",
    "```\n",
    "text",
    "\r\n",
    "\n",
]


def read(text):
    return [(entry.title, entry.summary) for entry in NotesDocument("N.md", text.encode()).entries]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_the_blocks_add_up_to_the_file(text):
    assert b"".join(block.raw for block in NotesDocument("N.md", text.encode()).blocks) == text.encode()


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("Use tabs.\nBe brief.\n", [("N.md", "Use tabs.")]),
        ("## Build\n```sh\nmake\n```\n", [("Build", "make")]),
        ("# Shop\n\n## Build\nmake\n```\n# a comment\n```\n", [("Build", "make")]),
        (note_file("Tabs", "Use tabs", "# Why\nHabit.\n## How\nSo."), [("Tabs", "Use tabs")]),
        (
            '\ufeff---\r\nname: "A: b"\r\ndescription: >\r\n  One\r\n  two\r\n---\r\nText\r\n',
            [("A: b", "One two")],
        ),
        ("---\ndescription: For Python\napplyTo: '*.py'\n---\nUse tabs.\n", [("N.md", "For Python")]),
    ],
)
def test_notes_are_read_as_they_are_written(text, entries):
    assert read(text) == entries


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "Use tabs.",
        "\ufeff# Shop\n\n\n##  Style  \n\nUse tabs.\n\n\n## Next\nMore",
        note_file("Style", "How we indent", "Use tabs.\n\n## Why\nHabit."),
        note_file("Style", "Use tabs.", "Habit."),
    ],
)
def test_an_edit_changes_only_its_words_and_undo_gives_the_bytes_back(home, tmp_path, text, newline):
    path = write(tmp_path / "N.md", text.replace("\n", newline))
    before = path.read_bytes()
    file = NotesFile(home, path)
    note = file.search("tabs")[0].note
    change = file.edit(note, note._replace(body=note.body.replace("tabs", "spaces")))
    assert path.read_bytes() == before.replace(b"tabs", b"spaces")
    file.undo(change)
    assert path.read_bytes() == before


def test_an_edit_merges_with_what_the_client_wrote_meanwhile(home, tmp_path):
    path = write(tmp_path / "N.md", note_file("Style", "Indents", "One\n\nTwo\n\nThree"))
    file = NotesFile(home, path)
    note = file.recall("style").note
    write(path, path.read_text().replace("Three", "Theirs"))
    file.edit(note, note._replace(body=note.body.replace("One", "Mine")))
    assert path.read_text() == note_file("Style", "Indents", "Mine\n\nTwo\n\nTheirs")
