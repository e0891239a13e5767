import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cells.delx import DelxSettings
from cells.home import BadConfig, Disabled
from cells.home.jsonc import edit_config, remove_value, set_value
from cells.home.settings import active_settings, load_settings, parse_config, read_config
from cells.nachos import NachosSettings
from cells.questions import QuestionSettings
from tests.support import configure, tree

PATH = Path("config.jsonc")


def test_comments_commas_duplicates_and_empty_values(home):
    home.root.mkdir()
    home.config.write_bytes(
        b'\xef\xbb\xbf{/* a */ "nachos": {"prefetch_top_n": 1, "prefetch_top_n": 2, // b\r\n'
        b'"prefetch_chars": null, "manifest_chars": "", "other": 1,},} // end'
    )
    assert load_settings(home, NachosSettings) == NachosSettings(prefetch_top_n=2)


@pytest.mark.parametrize("value", [0, 2.0, "3", True, [1]])
def test_a_wrong_member_is_named_and_stops_only_its_cell(home, value):
    configure(home, {"nachos": {"prefetch_top_n": value}})
    with pytest.raises(BadConfig, match=r"nachos\.prefetch_top_n must be"):
        load_settings(home, NachosSettings)
    assert load_settings(home, QuestionSettings).expires_hours == 72


def test_a_syntax_error_names_its_line_and_blocks_edits(home):
    home.root.mkdir()
    home.config.write_text('{\n"a": 1\n"b": 2}')
    with pytest.raises(BadConfig, match="line 3"):
        edit_config(home, {("nachos", "enabled"): False})


def test_a_disabled_cell_says_how_to_turn_it_on(home):
    configure(home, {"nachos": {"enabled": False}})
    with pytest.raises(Disabled, match=r"nachos\.enabled true"):
        active_settings(home, NachosSettings)


def test_no_secret_reaches_the_cache_or_a_repr(sample):
    assert "sample-token" not in repr(load_settings(sample, DelxSettings))
    cached = [data for data in tree(sample.cache).values() if data]
    assert cached
    assert not any(b"sample-token" in data for data in cached)


names = st.sampled_from(["a", "b", "é", 'q"', "//"])
scalars = st.one_of(st.integers(-9, 9), st.booleans(), st.sampled_from(["x", "/* no */", ",]", "東"]))
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=3),
    max_leaves=6,
)
gaps = st.sampled_from(["", " ", "\n  ", "\r\n\t", " /* c, } */ ", ' // "c" ]\n'])


def written(draw, value):
    if not isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    keys = (
        [f"{json.dumps(name)}{draw(gaps)}:" for name in value]
        if isinstance(value, dict)
        else [""] * len(value)
    )
    children = value.values() if isinstance(value, dict) else value
    items = [
        f"{draw(gaps)}{key}{written(draw, child)}{draw(gaps)}"
        for key, child in zip(keys, children, strict=True)
    ]
    inside = ",".join(items) + (draw(st.sampled_from(["", ","])) if items else "") + draw(gaps)
    return f"{{{inside}}}" if isinstance(value, dict) else f"[{inside}]"


@given(st.dictionaries(names, values, max_size=4), names, values, st.data())
def test_an_edit_changes_one_value_and_keeps_every_other_byte(config, name, value, data):
    text = (data.draw(st.sampled_from(["", "\ufeff", "// top\n"])) + written(data.draw, config)).encode()
    assert parse_config(text, PATH) == config

    added = set_value(text, ("new", name), value, PATH)
    assert parse_config(added, PATH) == {**config, "new": {name: value}}
    remaining = iter(added)
    assert all(byte in remaining for byte in text)

    assert parse_config(set_value(text, (name,), value, PATH), PATH) == {**config, name: value}
    assert parse_config(remove_value(text, (name,), PATH), PATH) == {
        k: v for k, v in config.items() if k != name
    }
    restored = remove_value(added, ("new",), PATH)
    assert b"".join(restored.split()) == b"".join(text.split())


def test_a_config_with_cr_line_ends_is_read_and_edited(home, cli):
    home.root.mkdir()
    home.config.write_bytes(b'// mine\r{\r  "nachos": { // few\r    "prefetch_top_n": 2\r  }\r}\r')
    assert cli(home, "config", "set", "nachos.prefetch_chars", "900").exit_code == 0
    assert read_config(home) == {"nachos": {"prefetch_top_n": 2, "prefetch_chars": 900}}
