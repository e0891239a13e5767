"""The system's file events. The only module that uses watchfiles' private names.

The public `watchfiles.watch` starts watching only when it is first waited on. We must look at the files
after the watch is in place and before we wait, or a change between the two would be missed.
"""

import threading
from collections.abc import Collection, Iterator

# watchfiles wakes at each step, which costs idle CPU, and a change waits one or two steps.
STEP_MS, QUIET_STEP_MS = 4, 16
DEBOUNCE_MS = 50


def file_events(folders: Collection[str], quiet_seconds: float, stop: threading.Event) -> Iterator[set[str]]:
    """The paths that were touched, a batch at a time, until `stop` is set.

    An empty batch comes as soon as the watch is in place, and after each `quiet_seconds` with no event.
    Raises `OSError` or `RuntimeError` when the system is out of watches, or a folder has gone.
    """
    from watchfiles._rust_notify import RustNotify

    with RustNotify(
        list(folders), False, False, 0, recursive=False, ignore_permission_denied=True
    ) as watcher:
        yield set()
        step = STEP_MS
        while True:
            batch = watcher.watch(DEBOUNCE_MS, step, int(quiet_seconds * 1000), stop)
            if batch == "stop":
                return
            if batch == "signal":
                raise KeyboardInterrupt
            if batch == "timeout":
                step = QUIET_STEP_MS
                yield set()
            else:
                step = STEP_MS
                yield {path for _, path in batch}
