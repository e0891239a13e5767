"""`celldeck governor`."""

import threading
from contextlib import suppress
from typing import Any

import click

from cells.governor import MANUAL, SKIPPED, Governor, Limits, ReportLine, read_lines
from cells.home import Home, Refusal, SessionRecord, Sessions, duration, one_line, plural
from cells.nodecode import Gateway
from console.cli.governor_replay import replay
from console.cli.options import Verbs, json_option, pass_home
from console.cli.output import say, say_json, say_table, warn
from console.views.collecting import collect_often
from console.views.governor.report import clock_time
from console.views.governor.sessions import Governed, governed_sessions
from console.views.workspace import Workspace

RECENT_LINES = 500

governor = Verbs("governor", help=MANUAL, short_help="See which sessions are stuck, and tail the report.")


@governor.command()
@json_option
@pass_home
def status(home: Home, as_json: bool) -> None:
    """The thresholds, and every session that is tracked."""
    limits, rows = Governor(home).limits, _governed(home)
    if as_json:
        say_json({"thresholds": limits.thresholds, "sessions": [_status_members(row) for row in rows]})
        return
    say("Thresholds: " + ", ".join(f"{name} {limit or 'off'}" for name, limit in limits.thresholds.items()))
    if not rows:
        say("No sessions are tracked.")
    say_table(_status_cells(row, limits, home.clock()) for row in rows)


def _status_members(row: Governed) -> dict[str, Any]:
    return {
        "session": row.session.id,
        "agent": row.agent,
        "project": row.session.project,
        "stuck": row.stuck,
        "reason": row.reason,
        "goal": row.goal,
        "counters": row.counters,
        "last_activity": int(row.active_at),
    }


def _status_cells(row: Governed, limits: Limits, now: float) -> tuple[str, ...]:
    label = last_active = ""
    if row.session.project or row.agent:
        label = row.label
    if row.active_at:
        last_active = f"{duration(now - row.active_at)} ago"
    counts = row.gauges(limits)
    if row.stuck:
        counts = row.cause()
    return row.session.id[:12], label, row.standing(now), counts, last_active


@governor.command()
@click.option(
    "-n", "count", type=click.IntRange(0), default=20, metavar="N", help="How many lines. Default: 20."
)
@click.option("-f", "--follow", is_flag=True, help="Keep printing new lines.")
@json_option
@pass_home
def report(home: Home, count: int, follow: bool, as_json: bool) -> None:
    """The last trips, and how each ended."""
    cell = Governor(home)
    known = cell.report.last(max(count, 1))  # following starts from the last line, shown or not
    if count:
        sessions = Sessions(home).of(line.session for line in known)
        for line in known:
            _say_line(line, sessions[line.session], as_json)
    if follow:
        with suppress(KeyboardInterrupt):
            _follow(cell, known, as_json)


def _follow(cell: Governor, known: list[ReportLine], as_json: bool) -> None:
    from cells.home import changes

    collect_often()
    follower = cell.report.follower(known)
    for _ in changes(lambda: [cell.report_path], threading.Event()):
        for line in read_lines(follower.read()):
            session = Sessions(cell.home).known(line.session)
            _say_line(line, session, as_json)
            with suppress(Refusal):
                cell.announce(line, session)


def _say_line(line: ReportLine, session: SessionRecord, as_json: bool) -> None:
    if line.event == SKIPPED:
        warn(f"skipped {line.detail}")
    elif as_json:
        say_json(line.members)
    else:
        when = clock_time(line.at, "%Y-%m-%d %H:%M:%S")
        say(f"{when}  {one_line(line.event):9}  {one_line(session.name)}  {one_line(line.detail)}")


@governor.command()
@click.argument("session")
@json_option
@pass_home
def packet(home: Home, session: str, as_json: bool) -> None:
    """What a session has tried, as its packet states it."""
    cell = Governor(home)
    state = cell.state(_resolve(home, session).session.id)
    if as_json:
        say_json({"session": state.session, "packet": cell.packet(state)})
    else:
        say(cell.packet(state))


@governor.command()
@click.argument("session")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@pass_home
def goal(home: Home, session: str, words: tuple[str, ...]) -> None:
    """Say what a session is for."""
    row = _resolve(home, session)
    row.set_goal(home, " ".join(words))
    say(f"The packet of {row.session.name} now states that goal.")


@governor.command()
@click.argument("session", required=False)
@click.option("--nodecode", is_flag=True, help="Make a running Nodecode's governor forget every session.")
@pass_home
def reset(home: Home, session: str | None, nodecode: bool) -> None:
    """Start a session's counts again; with none, forget every session of ours."""
    if nodecode:
        import asyncio

        asyncio.run(Gateway(home).reset())
        say("Nodecode's governor forgot every session.")
        return
    if session is None:
        count = Governor(home).reset()
        say(f"Forgot {plural(count, 'session')}.")
        return
    row = _resolve(home, session)
    if not Governor(home).reset(row.session.id):
        raise Refusal(
            f"we keep no counts for {row.session.name}: if it is Nodecode's, --nodecode resets them all"
        )
    say(f"The counts of {row.session.name} start again.")


governor.add_command(replay)


def _governed(home: Home) -> list[Governed]:
    cell, workspace = Governor(home), Workspace(home)
    workspace.ask_nodecode()
    lines = cell.report.last(RECENT_LINES)
    return governed_sessions(
        cell.states(), lines, workspace.sessions(), workspace.nodecode.counters, cell.limits
    )


def _resolve(home: Home, prefix: str) -> Governed:
    Governor(home).state(prefix)  # a state that cannot be read is refused with its cause, and not as unknown
    rows = {row.session.id: row for row in _governed(home) if not row.agent}
    session = Sessions(home).resolve(prefix, rows)
    return rows.get(session) or Governed(Sessions(home).get(session))
