"""Telling apart agents that work in the same project and branch."""

from collections import Counter
from collections.abc import Mapping

SHORTEST_TAG = 4


def tags_of(places: Mapping[str, str]) -> dict[str, str]:
    """Given each session's place: for those that share one, the shortest ends of their ids that differ.

    The end is used because the ids of some clients start with the time, and so with the same characters.
    """
    sharing = Counter(places.values())
    ids = {id for id, place in places.items() if sharing[place] > 1}
    length = SHORTEST_TAG
    while len({id[-length:] for id in ids}) < len(ids):
        length += 1
    return {id: f"#{id[-length:]}" for id in ids}
