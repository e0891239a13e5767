import pytest

from tests.clients.drivers import DRIVERS
from tests.clients.rig import open_rig


@pytest.fixture
def rig(home, scratch_user):
    with open_rig(home, scratch_user) as opened:
        yield opened


@pytest.fixture(params=DRIVERS)
def client(request, rig):
    """Each client in turn, in the project "shop", neither connected nor started."""
    return rig.agent(request.param)


@pytest.fixture
def agent(client):
    """The same, connected, and waiting for a prompt in its terminal."""
    client.connect()
    return client.start()
