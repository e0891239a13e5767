"""Choosing the clients that a scenario runs on."""

import pytest

from tests.clients.drivers import DRIVERS
from tests.clients.drivers.driver import ABILITIES


def only(*names):
    return pytest.mark.parametrize("client", names, indirect=True)


def needs(*abilities):
    """The clients whose drivers declare all of these."""
    assert set(abilities) <= set(ABILITIES)
    return only(*(name for name, driver in DRIVERS.items() if driver.can >= set(abilities)))
