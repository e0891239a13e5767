"""Telling Copilot CLI's rounds apart. No event does, and its transcript is written too late.

It begins all the calls of a reply before any of them ends. So a call that begins after one has ended opens a round.
"""

import os

from cells.agent.activity import Activity
from cells.home.documents import Members

BEGINNING, ENDING = "beginning", "ending"


def call_begins(activity: Activity) -> None:
    def count(members: Members) -> None:
        facts = members.setdefault("facts", {})
        name, size, phase = _read(facts.get(_fact(activity), ""))
        if phase != BEGINNING:
            name, size = os.urandom(6).hex(), 0
        facts[_fact(activity)] = f"{name} {size + 1} {BEGINNING}"

    if activity.current().state:
        activity.records.edit(activity.id, count)


def call_ends(activity: Activity) -> tuple[str, int]:
    """The name of the call's round and how many calls that has, or ("", 0)."""
    name, size, _ = _read(activity.current().facts.get(_fact(activity), ""))
    if name:
        activity.note_facts(**{_fact(activity): f"{name} {size} {ENDING}"})
    return name, size


def forget(activity: Activity) -> None:
    """At a turn's start and end: a call that was refused or interrupted never ends."""
    activity.note_facts(**{_fact(activity): ""})


def _fact(activity: Activity) -> str:
    return f"round {activity.agent}"


def _read(fact: str) -> tuple[str, int, str]:
    if not fact:
        return "", 0, ENDING
    name, size, phase = fact.split()
    return name, int(size), phase
