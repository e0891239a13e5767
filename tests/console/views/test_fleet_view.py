import json
from dataclasses import replace

from cells.fleet import Fleet, Query, from_command_line
from console.views.fleet.view import FleetView
from tests.support.desk import Desk
from tests.support.stdio_server import command, command_line


def pick(desk, label):
    choice = next(choice for choice in desk.menu.values if choice.label.startswith(label))
    desk.menu.chosen(choice)
    return choice


def test_a_clients_server_is_shown_before_it_runs_and_the_id_field_is_suggested(home, tmp_path, scratch_user):
    (tmp_path / "answer").write_text('[{"state": "open", "number": 7, "subject": "Hello"}]')
    program, *arguments = command(tmp_path / "answer")
    servers = {"mcpServers": {"notes": {"command": program, "args": arguments}}}
    (scratch_user / ".claude.json").write_text(json.dumps(servers))
    desk = Desk(FleetView, home)
    desk.do("fleet.create")
    pick(desk, "claude:notes")
    assert (program in desk.question, (tmp_path / "answer.pids").exists()) == (True, False)
    desk.agree()
    pick(desk, "read")
    desk.submit()
    assert desk.menu.values[0].label == "Items by number"
    assert "- id=7 | subject: Hello" in pick(desk, "Items by number").about
    desk.submit(name="tickets")
    watch = Fleet(home).watch("tickets")
    assert (watch.source, watch.id_field, watch.trusted) == ("claude:notes", "number", True)


def test_a_typed_command_line_with_a_text_answer_is_read_by_line(home, tmp_path):
    (tmp_path / "answer").write_text("one\ntwo")
    desk = Desk(FleetView, home)
    desk.do("fleet.create")
    pick(desk, "A command line")
    desk.submit(line=command_line(tmp_path / "answer"))
    pick(desk, "read")
    desk.submit()
    assert pick(desk, "Items by line").remark == "2 items"
    desk.submit()
    assert Fleet(home).watch("read").lines


def test_editing_a_watch_keeps_its_program(home):
    added = Fleet(home).add(Query("read", lines=True), definition=from_command_line("server --flag"))
    desk = Desk(FleetView, home)
    desk.do("fleet.edit")
    desk.submit(most="5")
    assert Fleet(home).watch("read") == replace(added, max_new=5)


def test_a_watch_from_the_home_is_not_previewed_until_one_key_confirms_it(home, mailbox, clock, tmp_path):
    (tmp_path / "token").write_text("a-secret")
    record = {"tool": "LIST_MAIL", "arguments": {}, "added": True, "preview_seconds": 10}
    record |= {"server": mailbox.url, "token_file": str(tmp_path / "token")}
    home.own("watches").mkdir(parents=True)
    home.own("watches", "mail.json").write_text(json.dumps(record))
    desk = Desk(FleetView, replace(home, clock=clock))
    clock.now += 60
    desk.view.tick()
    assert (desk.view.badge(), mailbox.tokens, "fleet.edit" in desk.offered) == ("1 to confirm", set(), False)
    desk.do("fleet.confirm")
    assert mailbox.url in desk.question
    assert str(tmp_path / "token") in desk.question
    desk.agree()
    desk.view.tick()
    assert (desk.view.badge(), mailbox.tokens) == ("", {"Bearer a-secret"})


def test_an_empty_pane_names_the_operators_own_key(home):
    desk = Desk(FleetView, home)
    desk.view.workspace.keymap = {"fleet.create": "f7,n"}
    assert "F7 creates one" in desk.detail
