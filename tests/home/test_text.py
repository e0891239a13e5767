import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from cells.home.text import harmless, one_line


@given(st.text(st.characters() | st.sampled_from("\x1b\x9b\u202e\u2066\r\n\t\ud800")))
def test_harmless_text_has_no_control_but_newline_and_tab(text):
    shown = harmless(text)
    assert not any(unicodedata.category(c) in ("Cc", "Cs") and c not in "\n\t" for c in shown)
    assert not any(
        unicodedata.bidirectional(c) in ("RLO", "LRO", "RLE", "LRE", "PDF", "RLI", "LRI", "FSI")
        for c in shown
    )
    assert harmless(shown) == shown


def test_ordinary_text_is_left_alone():
    assert harmless("see [/docs] 東京 👩‍💻 שלום\n\tx") == "see [/docs] 東京 👩‍💻 שלום\n\tx"


@given(st.text(" \nab"), st.integers(0, 12))
def test_one_line_is_the_same_as_joining_and_then_cutting(text, limit):
    whole = " ".join(text.split())
    assert one_line(text, limit) == (
        whole if len(whole) <= limit else f"{whole[: max(limit - 1, 0)]}…"[:limit]
    )
