import re
from pathlib import Path

import pytest
from textual.app import App

import console
from console.tui.private import DiscreetApp, divide_line, write_to_terminal


def test_lines_are_divided_between_words():
    assert divide_line("one two three", 8) == [8]


async def test_a_sequence_reaches_the_driver(monkeypatch):
    app, written = App(), []
    async with app.run_test():
        monkeypatch.setattr(app._driver, "write", written.append)
        write_to_terminal(app, "\a")
    assert "\a" in written


async def test_a_crash_report_shows_no_local_variable(capsys):
    class Crashing(DiscreetApp):
        def on_mount(self):
            token = "".join(["hunter", "two"])
            raise RuntimeError(len(token))

    with pytest.raises(RuntimeError):
        async with Crashing().run_test():
            pass
    report = "".join(capsys.readouterr())
    assert ("RuntimeError" in report, "huntertwo" in report) == (True, False)


def test_no_other_module_uses_a_private_name_of_textual_or_rich():
    private_use = re.compile(
        r"from (textual|rich)[\w.]*\._|\bapp\._|\bscreen\._|self\._(driver|notifications)\b"
    )
    modules = Path(console.__file__).parent.rglob("*.py")
    assert [path.name for path in modules if private_use.search(path.read_text())] == ["private.py"]
