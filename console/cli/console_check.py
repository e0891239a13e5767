"""Checking a theme and a key map. That loads Textual, so it happens only when one is set."""

from cells.home import Home, Refusal, load_settings
from console.views.doctor.findings import Finding, Findings
from console.views.settings.console import ConsoleSettings


def console_problems(settings: ConsoleSettings) -> list[str]:
    if settings == ConsoleSettings():
        return []
    from console.tui.keymap.check import console_problems as problems_of

    return problems_of(settings)


def check(home: Home) -> Findings:
    try:
        settings = load_settings(home, ConsoleSettings)
    except Refusal:
        return  # the check of the config names it
    for problem in console_problems(settings):
        yield Finding("fail", problem, "Until then, the default applies.")
