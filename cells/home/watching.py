"""Noticing that files changed: at once where the system tells us, and within two seconds anywhere."""

import os
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

from cells.home.disk import stamp

RECHECK_SECONDS = 2.0
STEP_MS = 4  # a change waits one or two steps, and each step costs idle CPU
DEBOUNCE_MS = 50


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
            everything = touched is None or time.monotonic() - checked_all >= RECHECK_SECONDS
            if everything:
                checked_all = time.monotonic()
            due = [s for s in watched if everything or folders[s] & (touched or set())]
            states = {source: _state(source) for source in due}
            if changed := {s for s, state in states.items() if s not in known or known[s] != state}:
                known.update(states)
                yield changed
            moved = any(_folders(source) != folders[source] for source in due)
            if moved or sources() != watched or _identities(folders) != identities:
                break


def _events(folders: Collection[str], stop: threading.Event) -> Iterator[set[str] | None]:
    """The folders in which something happened, or None when it is time to check them all."""
    # Unlike `watchfiles.watch`, this is in place before our first look, so nothing falls between the two.
    from watchfiles._rust_notify import RustNotify

    # Out of watches, or a folder went away: comparing stamps still works.
    with (
        suppress(OSError, RuntimeError),
        RustNotify(list(folders), False, False, 0, recursive=False, ignore_permission_denied=True) as watcher,
    ):
        yield None
        while (batch := watcher.watch(DEBOUNCE_MS, STEP_MS, int(RECHECK_SECONDS * 1000), stop)) != "stop":
            if batch == "signal":
                raise KeyboardInterrupt
            yield (
                None
                if isinstance(batch, str)
                else {n for _, path in batch for n in (path, os.path.dirname(path))}
            )
    yield None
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
    return {folder: (stamp(folder) or (0,))[0] for group in folders.values() for folder in group}


def _state(source: Path) -> object:
    try:
        with os.scandir(source) as entries:
            return {entry.name: stamp(entry.path) for entry in entries}
    except OSError:
        return stamp(source)
