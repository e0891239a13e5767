"""`celldeck sessions`."""

from typing import Any

import click

from cells.agent import Agents
from cells.home import ENDED, Home, Sessions, duration, one_line
from console.cli.options import Verbs, json_option, pass_home
from console.cli.output import say, say_json, say_table
from console.views.agents.detail import detail_of
from console.views.agents.entries import Entry, ended_entries, live_entries, trips_of
from console.views.lines import dotted, plain_text

HELP = """What each agent is doing.

SESSION is an agent's id, or any start of it that is not ambiguous."""
SHORTEST_ID = 12

sessions = Verbs("sessions", help=HELP, short_help="See what each agent is doing, or stop one's turn.")


@sessions.command("list")
@click.option("--all", "with_ended", is_flag=True, help="List the agents that have ended too.")
@json_option
@pass_home
def list_agents(home: Home, with_ended: bool, as_json: bool) -> None:
    """The live agents, with those that need you first."""
    agents = Agents(home)
    live = agents.live()
    entries = live_entries(live, trips_of(home, live))
    if with_ended:
        listed = {agent.id for agent in live}
        entries += ended_entries([agent for agent in agents.ended() if agent.id not in listed])
    if as_json:
        return say_json(_rows(agents, entries))
    if not entries:
        return say(_why_none(home))
    length = _id_length({entry.agent.id for entry in entries})
    say_table(_columns(entry, length, home.clock()) for entry in entries)


@sessions.command()
@click.argument("session")
@json_option
@pass_home
def show(home: Home, session: str, as_json: bool) -> None:
    """An agent's last prompt and message, its to-do list, and its timeline."""
    agents = Agents(home)
    agent, timeline = agents.detail(session)
    entries = live_entries([agent], trips_of(home, [agent]))
    if as_json:
        (row,) = _rows(agents, entries)
        row["prompt"] = agent.record.prompt
        row["message"] = agent.message
        row["todos"] = [{"status": status, "text": text} for status, text in agent.record.todos.values()]
        row["timeline"] = [
            {"at": moment.at, "kind": moment.kind, "text": moment.text, "subagent": moment.agent}
            for moment in timeline
        ]
        return say_json(row)
    parent, *subagents = entries
    now = home.clock()
    say(dotted(agent.id, parent.name, agent.record.client, f"{parent.standing} {_age(parent, now)}"))
    say_table(_columns(entry, 0, now) for entry in subagents)
    say(plain_text(detail_of(parent, timeline, now)))


@sessions.command()
@click.argument("session")
@json_option
@pass_home
def stop(home: Home, session: str, as_json: bool) -> None:
    """End an agent's turn, as Esc in its terminal would."""
    agents = Agents(home)
    id = agents.get(session).id
    words = agents.stop(id)
    if as_json:
        return say_json({"id": id, "result": words})
    say(words)


def _why_none(home: Home) -> str:
    if Sessions(home).path.is_dir():
        return "No agent is running. For those that have ended: celldeck sessions --all"
    return "No sessions yet. Connect an agent with: celldeck connect claude"


def _id_length(ids: set[str]) -> int:
    """Enough of an id to tell it from the others that are listed."""
    length = SHORTEST_ID
    while len({id[:length] for id in ids}) < len(ids):
        length += 1
    return length


def _columns(entry: Entry, id_length: int, now: float) -> tuple[str, ...]:
    doing = (entry.standing, _age(entry, now))
    about = one_line(entry.about, 100)
    if entry.subagent:
        return "", f"↳ {entry.subagent.kind or 'subagent'}", "", *doing, "", about
    agent, context = entry.agent, ""
    if agent.context_share is not None:
        context = f"{agent.context_share:.0%}"
    return agent.id[:id_length], entry.name, agent.record.client, *doing, context, about


def _age(entry: Entry, now: float) -> str:
    if entry.state == ENDED:
        return f"{duration(now - entry.since)} ago"
    return duration(now - entry.since)


def _rows(agents: Agents, entries: list[Entry]) -> list[dict[str, Any]]:
    """The JSON of each agent, with its subagents inside it."""
    seen = Sessions(agents.home).of(entry.agent.id for entry in entries if entry.state != ENDED)
    rows: list[dict[str, Any]] = []
    for entry in entries:
        agent, record = entry.agent, entry.agent.record
        if entry.subagent:
            rows[-1]["subagents"].append(
                {"id": entry.subagent.id, "kind": entry.subagent.kind, **_doing(entry)}
            )
            continue
        rows.append(
            {
                "id": agent.id,
                "client": record.client,
                "project": record.project,
                "branch": record.branch,
                "title": record.title,
                "folder": record.folder,
                "pane": agents.pane_of(agent),
                "last_seen": max(seen[agent.id].last_seen, int(record.since)),
                **_doing(entry),
                "outcome": record.outcome,
                "context": agent.context_share,
                "model": agent.model,
                "subagents": [],
            }
        )
    return rows


def _doing(entry: Entry) -> dict[str, Any]:
    progress = entry.progress
    return {
        "state": entry.state,
        "stuck": bool(entry.stuck),
        "stuck_reason": entry.stuck,
        "tool": progress.tool,
        "tool_since": progress.tool_since or None,
        "tokens": progress.tokens or None,
    }
