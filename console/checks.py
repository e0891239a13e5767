"""What `celldeck doctor` looks at. It changes nothing, and sends nothing past a running Nodecode."""

import os
import shlex
import shutil
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from cells.agent.connect import connections
from cells.delx import Delx
from cells.fleet import Fleet
from cells.fleet.watches import health
from cells.governor import Governor
from cells.governor.report import SKIPPED
from cells.home import Disabled, Home, Refusal
from cells.home.faults import recent_faults
from cells.home.location import abbreviate
from cells.home.notices import NoticeSettings
from cells.home.projects import find_project
from cells.home.sessions import Sessions
from cells.home.settings import load_settings, read_config
from cells.home.text import duration, plural
from cells.nachos import Memory
from cells.nachos.hazards import nodecode_would_drop
from cells.nodecode import Gateway
from cells.questions import Questions
from console.catalog import GROUPS, MEMBERS, did_you_mean
from console.settings import ConsoleSettings
from console.terminal import tmux


class Finding(NamedTuple):
    level: Literal["ok", "warn", "fail"]
    text: str
    mend: str = ""


Findings = Iterator[Finding]


def examine(home: Home) -> Iterator[tuple[str, Finding]]:
    said = set()  # one broken file stops several checks
    for name, check in CHECKS.items():
        try:
            for finding in check(home):
                said.add(finding.text)
                yield name, finding
        except Disabled:
            yield name, Finding("ok", "turned off")
        except Refusal as refusal:
            failure = Finding(
                "fail", str(refusal), "Mend what it names; until then celldeck leaves it alone."
            )
            yield name, Finding("warn", "stopped by the failure above") if failure.text in said else failure
            said.add(failure.text)


def _home(home: Home) -> Findings:
    root = abbreviate(home.root)
    if not home.root.exists():
        yield Finding("ok", f"{root} does not exist yet; the first write makes it")
    elif not (home.root.is_dir() and os.access(home.root, os.W_OK | os.X_OK)):
        yield Finding(
            "fail",
            f"{root} is not a folder that you can write in",
            "Check its owner and mode, or use --home.",
        )
    elif shutil.disk_usage(home.root).free < 1 << 24:
        yield Finding("fail", f"the disk of {root} is full", "Free some space.")
    else:
        yield Finding("ok", root)


def _modes(home: Home) -> Findings:
    private = [
        home.own(),
        home.root / "secrets",
        *home.root.glob("secrets/*"),
        *home.root.glob("deferred-questions/*.json"),
    ]
    if b'token"' in (home.config.read_bytes() if os.access(home.config, os.R_OK) else b""):
        private.append(home.config)
    exposed = [path for path in private if path.exists() and path.stat().st_mode & 0o077]
    for path in exposed:
        yield Finding("warn", f"others may read {abbreviate(path)}", f"chmod go-rwx {shlex.quote(str(path))}")
    if not exposed:
        yield Finding("ok", "questions, records and secrets are private")


def _config(home: Home) -> Findings:
    config, findings = read_config(home), []
    for group in GROUPS:
        try:
            if isinstance(settings := load_settings(home, group), ConsoleSettings) and settings != group():
                from console.settings_check import console_problems

                findings += [
                    Finding("fail", text, "Until then, the default applies.")
                    for text in console_problems(settings)
                ]
        except Refusal as refusal:
            findings.append(
                Finding("fail", str(refusal), "celldeck config set PATH VALUE, or edit the file.")
            )
    for section in dict.fromkeys(group.section for group in GROUPS):
        paths = (
            f"{section}.{name}" for name in (config[section] if isinstance(config.get(section), dict) else ())
        )
        unknown = (path for path in paths if path not in MEMBERS)
        findings += [
            Finding("warn", f"{path} is no setting of ours", did_you_mean(path) or "Remove it.")
            for path in unknown
        ]
    yield from dict.fromkeys(findings) or [Finding("ok", "valid" if config else "none: all defaults")]


def _questions(home: Home) -> Findings:
    board = Questions(home).board()
    yield Finding("ok", f"{len(board.waiting)} waiting of {len(board.items)}")
    yield from (Finding("warn", str(bad), "Mend or delete that item by hand.") for bad in board.bad[:10])


def _memory(home: Home) -> Findings:
    shelf = Memory(home).shelf()
    yield Finding("ok", plural(len(shelf.entries), "entry", "entries"))
    if (risks := nodecode_would_drop(shelf.document)) and (home.root / "history.db.lock").exists():
        text = f"Nodecode's next write would drop text in {plural(len(risks), 'place')}"
        yield Finding("warn", text, "The Memory pane marks each with ! and says why.")


def _governor(home: Home) -> Findings:
    governor = Governor(home)
    stuck, (states, damaged) = governor.stuck(), governor.survey()
    yield Finding("ok", f"{len(stuck)} stuck of {len(states)} tracked")
    yield from (Finding("fail", str(refusal), "celldeck governor reset") for refusal in damaged)
    if bad := sum(line.event == SKIPPED for line in governor.report.last(500)):
        yield Finding(
            "warn",
            f"the end of reports.jsonl has {plural(bad, 'bad line')}",
            "They are skipped; you may delete them.",
        )


def _fleet(home: Home) -> Findings:
    watches = Fleet(home).watches()
    yield Finding("ok", plural(len(watches), "watch", "watches"))
    for watch in filter(health, watches):
        verb = "forget" if watch.problem else "preview"
        yield Finding(
            "fail" if watch.problem else "warn",
            f"{watch.name}: {health(watch)}",
            f"celldeck fleet {verb} {watch.name}",
        )


def _delx(home: Home) -> Findings:
    cell = Delx(home)
    status, damaged = cell.status(), cell.shelf.all()[1]
    lacking = status.hosted and not (status.agent and status.has_token)
    yield Finding("warn", status.sends, status.next_step) if lacking else Finding("ok", status.sends)
    yield from (Finding("fail", str(refusal), "Mend the file or move it away.") for refusal in damaged)
    if unsent := len(cell.unsent()):
        yield Finding("warn", f"{plural(unsent, 'capsule')} could not be sent", "celldeck delx send")


def _clients(home: Home) -> Findings:
    find_project(home, ".")
    records, known = Sessions(home).all().values(), connections(home)
    if not known:
        yield Finding("ok", "none is connected (celldeck connect claude, codex or gemini)")
    for connection in known:
        name = connection.adapter.title + (
            f" in {abbreviate(connection.project)}" if connection.project else ""
        )
        last = max((record.last_seen for record in records if record.client == connection.client), default=0)
        if connection.connect(dry_run=True):
            again = f"celldeck connect {connection.client}{' --project' if connection.project else ''}"
            yield Finding("warn", f"{name}: its settings are not what connect would write", again)
        elif last:
            yield Finding("ok", f"{name}: its hook last ran {duration(home.clock() - last)} ago")
        else:
            yield Finding("warn", f"{name}: its hook has never run", connection.adapter.afterwards)


def _faults(home: Home) -> Findings:
    faults = recent_faults(home)
    for fault in faults[-5:]:
        text = f"{duration(home.clock() - fault.at)} ago, {fault.source}: {fault.message}"
        yield Finding("warn", text, "The agent carried on. Mend the cause; this is shown for a day.")
    if not faults:
        yield Finding("ok", "none in the last day")


def _notices(home: Home) -> Findings:
    settings = load_settings(home, NoticeSettings)
    if settings.notify_command and not shutil.which(os.path.expanduser(settings.notify_command[0])):
        yield Finding(
            "warn", f"notify_command: {settings.notify_command[0]} is not found", "Give its absolute path."
        )
    if not settings.alerts or "TMUX" not in os.environ:
        yield Finding("ok", "go straight to the terminal" if settings.alerts else "turned off")
    elif (tmux("show-options", "-Apv", "allow-passthrough") or "").strip() == "off":
        mend = "In ~/.tmux.conf: set -g allow-passthrough on (or all, for hidden panes, from tmux 3.4)"
        yield Finding("warn", "tmux holds desktop notices back", mend)
    else:
        yield Finding("ok", "get through tmux")


def _nodecode(home: Home) -> Findings:
    import asyncio

    if not home.nodecode_is_running():
        yield Finding("ok", "not running in this home")
        return
    try:
        asyncio.run(Gateway(home).sessions())
        yield Finding("ok", "live, and its gateway answers")
    except Refusal as refusal:
        yield Finding("warn", str(refusal), "Only titles and live counters need it; check operator-token.")


CHECKS: dict[str, Callable[[Home], Findings]] = {
    "home": _home,
    "modes": _modes,
    "config": _config,
    "questions": _questions,
    "memory": _memory,
    "governor": _governor,
    "fleet": _fleet,
    "delx": _delx,
    "clients": _clients,
    "faults": _faults,
    "notices": _notices,
    "nodecode": _nodecode,
}
