"""The examples in a page of the manual, and the home that they expect."""

import re

from cells.agent import Session
from cells.home import Home
from tests.support import configure


def blocks(page, languages):
    return re.findall(rf"^```({languages})\n(.*?)^```", page.read_text(), re.S | re.M)


def ready_for_examples(sample):
    """The sample home on the real clock, with no question ever old, and with the session "agent-1"."""
    configure(sample, {})
    ledger = sample.root / "deferred-questions/questions.json"
    times = r'("created"|"answered_at"|"delivered"):17\d+'
    ledger.write_text(re.sub(times, r"\1:2100000000", ledger.read_text()))
    home = Home(sample.root)
    Session("agent-1", home).prompt("Build the docs")
    return home
