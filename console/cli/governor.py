"""`celldeck governor`."""

import threading
from contextlib import suppress
from pathlib import Path

import click

from cells.governor import MANUAL, Governor
from cells.governor.report import SKIPPED, ReportLine, read_lines
from cells.home import Home, Refusal, SessionIndex, Sessions, duration, one_line, plural
from cells.nodecode import Gateway
from console.cli.options import Verbs, json_option, pass_home
from console.cli.output import progress, say, say_json, say_table, warn
from console.views.governor.sessions import Governed, clock_time, governed_sessions
from console.views.workspace import Workspace

RECENT_LINES = 500

governor = Verbs("governor", help=MANUAL, short_help="See which sessions are stuck, and tail the report.")


@governor.command()
@json_option
@pass_home
def status(home: Home, as_json: bool) -> None:
    """The thresholds, and every session that is tracked."""
    limits, now = Governor(home).limits, home.clock()
    rows = _governed(home)
    if as_json:
        sessions = [
            {
                "session": row.session.id,
                "agent": row.agent,
                "project": row.session.project,
                "stuck": row.stuck,
                "reason": row.reason,
                "goal": row.goal,
                "counters": row.counters,
                "last_activity": int(row.active_at),
            }
            for row in rows
        ]
        return say_json({"thresholds": limits.thresholds, "sessions": sessions})
    say("Thresholds: " + ", ".join(f"{name} {limit or 'off'}" for name, limit in limits.thresholds.items()))
    if not rows:
        say("No sessions are tracked.")
    say_table(
        (
            row.session.id[:12],
            row.label if row.session.project or row.agent else "",
            row.standing(now),
            row.reason if row.stuck else row.gauges(limits),
            f"{duration(now - row.active_at)} ago" if row.active_at else "",
        )
        for row in rows
    )


@governor.command()
@click.option(
    "-n", "count", type=click.IntRange(0), default=20, metavar="N", help="How many lines. Default: 20."
)
@click.option("-f", "--follow", is_flag=True, help="Keep printing new lines.")
@json_option
@pass_home
def report(home: Home, count: int, follow: bool, as_json: bool) -> None:
    """The last trips and recoveries."""
    cell, sessions = Governor(home), Sessions(home)

    def print_lines(lines: list[ReportLine]) -> SessionIndex:
        names = sessions.of(line.session for line in lines)
        for line in lines:
            if line.event == SKIPPED:
                warn(f"skipped {line.detail}")
            elif as_json:
                say_json(line.members)
            else:
                when, who = clock_time(line.at, "%Y-%m-%d %H:%M:%S"), names[line.session].name
                say(f"{when}  {one_line(line.event):9}  {one_line(who)}  {one_line(line.detail)}")
        return names

    known = cell.report.last(max(count, 1))
    print_lines(known[-count:] if count else [])
    if not follow:
        return
    from cells.home import changes

    follower = cell.report.follower(known)
    with suppress(KeyboardInterrupt):
        for _ in changes(lambda: [cell.report_path], threading.Event()):
            for line in read_lines(follower.read()):
                names = print_lines([line])
                with suppress(Refusal):
                    cell.announce(line, names[line.session])


@governor.command()
@click.argument("session")
@json_option
@pass_home
def packet(home: Home, session: str, as_json: bool) -> None:
    """What a session has tried, as its packet states it."""
    cell = Governor(home)
    state = cell.state(_resolve(home, session).session.id)
    if as_json:
        return say_json({"session": state.session, "packet": cell.packet(state)})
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
        return say("Nodecode's governor forgot every session.")
    if session is None:
        return say(f"Forgot {plural(Governor(home).reset(), 'session')}.")
    row = _resolve(home, session)
    if not Governor(home).reset(row.session.id):
        raise Refusal(
            f"we keep no counts for {row.session.name}: if it is Nodecode's, --nodecode resets them all"
        )
    say(f"The counts of {row.session.name} start again.")


@governor.command()
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@json_option
@pass_home
@progress("Replaying", streaming=True)
def replay(home: Home, file: Path, as_json: bool) -> None:
    """Where recorded runs, or a Claude Code transcript, would trip. Writes nothing."""
    from cells.governor.replay import replay as replay_file

    runs = trips = 0
    for run in replay_file(file, Governor(home).limits):
        runs, trips = runs + 1, trips + run.tripped
        if as_json:
            say_json({"id": run.id, "tripped": run.tripped, "at": run.at, "reason": run.reason})
        elif run.tripped:
            say(one_line(f"{run.id} trips at call {run.at}: {run.reason}, ending with {run.hint}"))
    if not as_json:
        say(f"{trips} of {plural(runs, 'run')} would trip.")


def _governed(home: Home) -> list[Governed]:
    cell, workspace = Governor(home), Workspace(home)
    workspace.ask_nodecode()
    lines = cell.report.last(RECENT_LINES)
    return governed_sessions(
        cell.states(), lines, workspace.sessions(), workspace.nodecode.counters, cell.limits
    )


def _resolve(home: Home, prefix: str) -> Governed:
    rows = {row.session.id: row for row in _governed(home) if not row.agent}
    session = Sessions(home).resolve(prefix, rows)
    return rows.get(session) or Governed(Sessions(home).get(session))
