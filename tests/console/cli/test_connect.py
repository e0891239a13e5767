from tests.support.connected import connect_as_0_1_0, write


def test_connect_and_doctor_name_a_setting_that_turns_our_hooks_off(cli, home, scratch_user):
    write(scratch_user, ".claude/settings.json", '{"disableAllHooks": true}')
    said = cli(home, "connect", "claude").stdout
    assert "disableAllHooks is on in ~/.claude/settings.json" in said
    assert "Connected" not in said
    assert "disableAllHooks" in cli(home, "doctor").stdout


def test_doctor_asks_to_connect_again_after_an_upgrade(cli, home, scratch_user):
    connect_as_0_1_0(scratch_user, home, "codex")
    said = cli(home, "doctor").stdout
    assert "run connect again" in said
    assert "celldeck connect codex" in said


def test_doctor_names_damaged_receipts(cli, home):
    write(home.private(), "connections.json", '{"connections": 3}')
    result = cli(home, "doctor")
    assert result.exit_code == 1
    assert "connections.json does not hold a list of connections" in result.stdout
