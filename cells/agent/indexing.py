"""Builds a session's word index in a process of its own, when that would hold the agent for too long."""

import sys
from pathlib import Path

from cells.home import Home
from cells.home.locks import PRIVATE, locked
from cells.nachos import Memory

# This much text takes most of a second to index.
INDEXED_AT_A_PROMPT = 2_500_000
LOCK = f"{PRIVATE}indexing"
ANY_PROMPT = "index"


def index_in_background(home: Home, session: str) -> None:
    import threading
    from subprocess import DEVNULL, Popen

    command = [sys.executable, "-P", "-m", __name__, str(home.root), session]
    builder = Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)
    threading.Thread(target=builder.wait, daemon=True).start()


def build(home: Home, session: str) -> None:
    """One builder runs at a time. Another leaves at once, and a later prompt starts it again if need be."""
    from cells.home import Busy, explained, log_fault

    try:
        with locked(home, LOCK, wait=0):
            memory = Memory(home).for_session(session)
            shelf = memory.shelf()
            memory.rank(ANY_PROMPT, shelf=shelf)
            # An index that could not be stored was built for nothing, and the operator must hear of that.
            memory.rank(ANY_PROMPT, shelf=shelf, most_indexed=INDEXED_AT_A_PROMPT)
    except Busy:
        pass
    except Exception as error:  # noqa: BLE001
        log_fault(home, "nachos", f"cannot keep the word index in {home.cache}: {explained(error)}")


if __name__ == "__main__":
    build(Home(Path(sys.argv[1])), sys.argv[2])
