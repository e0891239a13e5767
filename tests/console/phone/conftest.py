import asyncio

import pytest

from cells.home import Home
from cells.questions import Questions
from console.phone.sender import Sender
from console.views.phone_link import PhoneFile
from tests.support import configure
from tests.support.agents import fake_agent
from tests.support.ntfy import Phone, RealNtfy, StandIn


@pytest.fixture
def home(tmp_path, clock):
    home = Home(tmp_path / "my home", clock=clock)
    configure(home, {"celldeck": {"phone_after_seconds": 0}})
    return home


@pytest.fixture
def agent(home):
    with fake_agent(home) as fake:
        yield fake


@pytest.fixture(params=["stand-in", pytest.param("real", marks=pytest.mark.ntfy)])
def server(request, tmp_path):
    server = StandIn() if request.param == "stand-in" else RealNtfy(tmp_path)
    yield server.start()
    server.stop()


@pytest.fixture
def ask(home):
    def ask(question="Ship today?", *options):
        return Questions(home).ask(question, session="s", options=options or ("Yes", "No"))

    return ask


class SteppedPhone(Phone):
    """With a sender that takes a step only when told to, and is handed the taps without a stream."""

    def __init__(self, home, server):
        self._home, self._server, self.news = home, server, []
        self.set_up()

    def set_up(self, **options):
        self.link = PhoneFile(self._home).set_up(self._server.url, **options)
        self.url, self._token = self.link.url, ""
        self.restart()

    def restart(self):
        self.sender = Sender(self._home, self.link, self.news.append)

    def step(self):
        asyncio.run(self.sender.step())

    def look(self):
        self.step()
        return self.notices

    def press(self, notice, label):
        """Gives what the notice says afterwards."""
        (button,) = [action for action in notice["actions"] if action["label"] == label]
        self.sender.hear(button["body"])
        said = {each["sequence_id"]: each["message"] for each in self.look()}
        return said.get(notice["sequence_id"], "")


@pytest.fixture
def phone(home, server):
    return SteppedPhone(home, server)
