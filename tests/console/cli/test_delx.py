import json

from cells.agent import Session
from cells.delx import Capsule, Delx, Origin


def as_json(cli, home, line, **options):
    result = cli(home, *line.split(), "--json", **options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout or "null")


def test_delx_verbs(cli, home):
    cli(home, "delx", "seal", "--goal", "G", "--done", "D", "--next", "N")
    assert "> next: N" in cli(home, "delx", "resume").stdout
    assert as_json(cli, home, "delx status")["mode"] == "local"


def test_list_marks_this_folders_capsule_and_resume_reaches_the_others_by_id(cli, home):
    other = Delx(home, Origin("docs", "theme")).keep(Capsule("Translate", "French", "German"))
    own = as_json(cli, home, "delx seal --goal G --done D --next N")["id"]
    assert {row["id"]: row["own"] for row in as_json(cli, home, "delx list")} == {own: True, other.id: False}
    assert f"*  {own}" in cli(home, "delx", "list").stdout
    assert "> next: German" in cli(home, "delx", "resume", "--id", other.id[:5]).stdout


def test_seal_names_a_missing_field(cli, home):
    result = cli(home, "delx", "seal", "--goal", "G", "--next", "N")
    assert (result.exit_code, "--done" in result.stderr) == (2, True)


def test_a_task_moves_from_one_session_to_another(cli, home, tmp_path):
    first, second = (Session(name, home, folder=tmp_path / "shop") for name in ("first", "second"))
    first.prompt("Add refunds")
    second.start()
    sealed = as_json(cli, home, "delx seal --from fir --done Nothing")
    as_json(cli, home, f"delx hand {sealed['id']} sec")
    assert "> goal: Add refunds\n> done: Nothing" in second.answers().replace("\n  ", "\n")
