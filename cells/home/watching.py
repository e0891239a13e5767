"""Noticing that files changed: at once where the system tells us, and within two seconds anywhere."""

import os
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

from cells.home.disk import stamp
from cells.home.file_events import file_events

RECHECK_SECONDS = 2.0


def changes(sources: Callable[[], Collection[Path]], stop: threading.Event) -> Iterator[set[Path]]:
    """Yield the sources that changed, starting with all of them, until `stop` is set.

    A source is a file or a folder of files, and need not exist. `sources` is asked again after each
    batch, so a source may move.
    """
    known: dict[Path, object] = {}
    while not stop.is_set():
        watched = sources()
        folders = {source: _folders(source) for source in watched}
        identities = _identities(folders)
        checked_all = 0.0
        for touched in _events(identities, stop):
            stirred = [source for source in watched if folders[source] & touched or not checked_all]
            due = stirred
            if not touched or time.monotonic() - checked_all >= RECHECK_SECONDS:
                checked_all = time.monotonic()
                due = list(watched)
            states = {source: _state(source) for source in due}
            changed = {source for source in due if source not in known or known[source] != states[source]}
            if changed:
                known.update(states)
                yield changed
            # Following links is costly, and a source with no event and no change is where it was.
            moved = any(_folders(source) != folders[source] for source in {*stirred, *changed})
            if moved or sources() != watched or _identities(folders) != identities:
                break


def _events(folders: Collection[str], stop: threading.Event) -> Iterator[set[str]]:
    """The folders in which something happened, or none when it is time to check them all."""
    with suppress(OSError, RuntimeError):  # without events, comparing stamps still works
        for paths in file_events(folders, RECHECK_SECONDS, stop):
            yield paths | {os.path.dirname(path) for path in paths}
    yield set()
    stop.wait(RECHECK_SECONDS / 4)


def _folders(source: Path) -> set[str]:
    """Where the source's events show: its nearest folder that exists, and the same for a link's target."""
    found = set()
    for path in (str(source), os.path.realpath(source)):
        while not os.path.isdir(path):
            path = os.path.dirname(path)
        found.add(os.path.realpath(path))
    return found


def _identities(folders: dict[Path, set[str]]) -> dict[str, object]:
    """Tells a folder from one that was made again under its name, which needs a new watch."""
    return {folder: (stamp(folder) or (0,))[0] for folder in set().union(*folders.values())}


def _state(source: Path) -> object:
    try:
        with os.scandir(source) as entries:
            return {entry.name: stamp(entry.path) for entry in entries}
    except OSError:
        return stamp(source)
