"""Installs each client that is missing into the scratch folder."""

from tests.clients.drivers import DRIVERS

if __name__ == "__main__":
    for driver in DRIVERS.values():
        if not driver.path():
            driver.install()
