"""The stylesheets and our two themes."""

from pathlib import Path

from textual.theme import Theme

STYLESHEETS = sorted(Path(__file__).parent.glob("*.tcss"))

THEMES = (
    Theme(
        "celldeck",
        primary="#6ea8fe",
        secondary="#7d8aa5",
        accent="#e0b060",
        success="#7cc68d",
        warning="#e8a050",
        error="#f07178",
        foreground="#d5dae3",
        background="#14171c",
        surface="#1c2027",
        panel="#262b35",
    ),
    Theme(
        "celldeck-light",
        primary="#1f5fbf",
        secondary="#5d6880",
        accent="#8a5a00",
        success="#1c7436",
        warning="#a04d00",
        error="#b82431",
        foreground="#1f2430",
        background="#fbfbf9",
        surface="#f0f1ee",
        panel="#e1e4e8",
        dark=False,
    ),
)
