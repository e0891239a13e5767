import json

import pytest

from cells.agent.tools import Toolbox
from cells.home import BadInput
from cells.home.sessions import SessionRecord
from cells.questions import Questions

OBJECTS = [{"label": "Postgres", "description": "Needs a server"}, {"label": "SQLite"}]


async def ask(home, **arguments):
    await Toolbox(home).call("deferred_questions", {"question": "Which?", **arguments}, SessionRecord("s"))
    return Questions(home).board().waiting[-1]


@pytest.mark.parametrize(
    "options", [["Postgres", "SQLite"], '["Postgres", "SQLite"]', OBJECTS, json.dumps(OBJECTS)]
)
async def test_options_are_taken_in_every_shape_that_models_send(home, options):
    assert (await ask(home, options=options)).options == ("Postgres", "SQLite")


async def test_descriptions_go_under_the_question_and_never_push_it_past_its_limit(home):
    assert (await ask(home, options=OBJECTS)).question == "Which?\nPostgres: Needs a server"
    wordy = [{"label": label, "description": "word " * 500} for label in "AB"]
    assert "\nB: word" in (await ask(home, options=wordy)).question


@pytest.mark.parametrize("options", ["Postgres or SQLite", [{"name": "Postgres"}]])
async def test_options_of_another_shape_are_refused_by_name(home, options):
    with pytest.raises(BadInput, match=r"^options"):
        await ask(home, options=options)


@pytest.mark.parametrize(("expires", "seconds"), [("+1s", 900), ("+2h", 7200)])
async def test_a_models_question_stands_long_enough_for_a_person(sample, expires, seconds):
    item = await ask(sample, expires=expires)
    assert item.expires_at - item.created == seconds
