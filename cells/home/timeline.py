"""What happened to an agent, a line an event, in the private folder."""

import itertools
import json
import os
from contextlib import suppress
from typing import NamedTuple

from cells.home.documents import file_name
from cells.home.errors import Refusal, storage_errors
from cells.home.folders import make_folder
from cells.home.jsontext import dump_json
from cells.home.location import Home
from cells.home.records import fitted

# Past this size a timeline is set aside and a new one begun, so an agent keeps between one and two of them.
ROLLS_AT = 256 * 1024


class Moment(NamedTuple):
    """`kind` is one of the words below. Moments that share a `key` are one event that arrived twice."""

    at: float
    kind: str
    text: str
    agent: str = ""
    key: str = ""


STARTED, PROMPT, TOOL, FAILURE, ASKED, DECIDED = "started", "prompt", "tool", "failure", "asked", "decided"
TRIP, COMPACTION, CAPSULE, SUBAGENT, TURN, GONE = "trip", "compaction", "capsule", "subagent", "turn", "ended"


class Timeline:
    def __init__(self, home: Home, session: str):
        self._home = home
        self.path = home.private("timelines", f"{file_name(session)}.jsonl")
        self._earlier = self.path.with_suffix(".old")

    def add(self, kind: str, text: str, *, agent: str = "", key: str = "") -> None:
        """`text` is one line, and already masked. The line is added in one write, so it needs no lock."""
        if self._home.read_only:
            return
        line = dump_json(Moment(round(self._home.clock(), 3), kind, text, agent, key)) + b"\n"
        with storage_errors("write", self.path):
            make_folder(self.path.parent)
            descriptor = os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            with open(descriptor, "ab", buffering=0) as file:
                file.write(line)
                is_full = file.tell() > ROLLS_AT
            if is_full:
                with suppress(FileNotFoundError):
                    self.path.replace(self._earlier)

    def latest(self, count: int) -> list[Moment]:
        """Latest first. A line that cannot be read is left out."""
        from cells.home.tail import lines_before, opened

        moments: dict[object, Moment] = {}
        for path in (self.path, self._earlier):
            with suppress(Refusal), opened(path) as file:
                for line in itertools.islice(lines_before(file), count - len(moments)):
                    with suppress(ValueError, TypeError):
                        moment = fitted(json.loads(line.data or b""), Moment)
                        event = moment.key or (path, line.start)
                        moments[moment.kind, event] = moment
        return list(moments.values())
