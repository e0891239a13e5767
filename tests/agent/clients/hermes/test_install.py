import pytest

from cells.agent.connect import Connection
from cells.home import BadInput
from tests.support.connected import write

THEIRS = "# mine\nplugins:\n  enabled:\n  - other\nmcp_discovery_timeout: 3\n"


def test_the_users_own_plugins_and_timeout_stay(home, scratch_user):
    config = write(scratch_user, ".hermes/config.yaml", THEIRS)
    Connection(home, "hermes").connect()
    assert config.read_text().startswith(THEIRS.replace("other\n", 'other\n  - "celldeck"\n'))
    assert Connection(home, "hermes").is_current()
    Connection(home, "hermes").disconnect()
    assert config.read_text() == THEIRS
    assert not (scratch_user / ".hermes/plugins/celldeck").exists()


def test_the_active_profile_is_the_one_that_is_connected(home, scratch_user):
    write(scratch_user, ".hermes/active_profile", "work\n")
    changed = [change.path for change in Connection(home, "hermes").connect()]
    assert all(path.is_relative_to(scratch_user / ".hermes/profiles/work") for path in changed)


def test_a_disabled_plugin_is_named(home, scratch_user):
    write(scratch_user, ".hermes/config.yaml", "plugins:\n  disabled: [celldeck]\n")
    (problem,) = Connection(home, "hermes").problems()
    assert "plugins.disabled" in problem.text


def test_a_project_alone_is_refused(home, tmp_path):
    with pytest.raises(BadInput, match="leave --project out"):
        Connection(home, "hermes", tmp_path).connect()
