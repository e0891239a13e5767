"""Running the governor over recorded runs and the clients' transcripts, to choose thresholds."""

import json
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any, BinaryIO

from cells.agent.calls import with_files
from cells.agent.clients import CLIENTS, client_named
from cells.agent.clients.shared.transcripts import Reader, Row
from cells.agent.recorded_runs import events_of_run
from cells.governor import Limits, Replayed
from cells.home.disk import FILE_LIMIT
from cells.home.errors import BadInput, Refusal, storage_errors


def replay_runs(path: Path, limits: Limits) -> Iterator[Replayed]:
    """Each run in a file, or in the files beneath a folder. Writes nothing.

    A file that cannot be read is an error. In a folder, the other files are replayed first.
    """
    refusals: list[Refusal] = []
    count = 0
    for file in _files(path):
        try:
            for run in _replay_file(file, limits):
                count += 1
                yield run
        except Refusal as refusal:
            refusals.append(refusal)
    if len(refusals) > 1:
        raise BadInput(f"{len(refusals)} files could not be read. The first: {refusals[0]}")
    if refusals:
        raise refusals[0]
    if not count:
        raise BadInput(f"{path} holds no runs, and no transcript with a message in it")


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = [*path.rglob("*.jsonl"), *path.rglob("session-*.json")]
    return sorted(file for file in found if file.is_file())


def _replay_file(path: Path, limits: Limits) -> Iterator[Replayed]:
    with storage_errors("read", path), path.open("rb") as file:
        rows = _Rows(file, path)
        for row in rows:
            if "calls" in row:
                yield _replay_run(row, rows.where, limits)
            else:
                yield from _replay_transcript(row, rows, limits)


def _replay_run(row: Row, where: str, limits: Limits) -> Replayed:
    run = Replayed(row.get("id"), limits)
    for event in events_of_run(row, where):
        run.feed(with_files(event))
    return run


def _replay_transcript(first: Row, rows: "_Rows", limits: Limits) -> list[Replayed]:
    """The rest of the file is one client's transcript. It has a run for the session and each subagent."""
    reader = _reader_for(first, rows)
    rows.clues = reader.clues
    runs: dict[str, Replayed] = {}
    for name, event in reader.events(first, rows):
        if name not in runs:
            runs[name] = Replayed(name, limits)
        runs[name].feed(with_files(event))
    return list(runs.values())


def _reader_for(row: Row, rows: "_Rows") -> Reader:
    titles = []
    for name in CLIENTS:
        if find_spec(f"cells.agent.clients.{name}.replay"):
            client = client_named(name)
            reader: Reader = client.part("replay").TranscriptReader(rows.path.stem)
            if reader.recognises(row):
                return reader
            titles.append(client.title)
    raise BadInput(
        f"{rows.where} is neither a run with id and calls nor part of a transcript of {', '.join(titles)}"
    )


class _Rows:
    """The JSON objects of a file, one a line. Iterating again goes on from the same place."""

    def __init__(self, file: BinaryIO, path: Path):
        self.path = path
        self.clues: tuple[bytes, ...] = ()  # once set, a whole line with none of them is not worth parsing
        self._file = file
        self._number = 0

    @property
    def where(self) -> str:
        return f"line {self._number} of {self.path}"

    def __iter__(self) -> Iterator[Row]:
        while line := self._file.readline(FILE_LIMIT + 1):
            self._number += 1
            if self._number == 1 and line.strip(b"\xef\xbb\xbf \r\n") == b"{":
                line += self._file.read(FILE_LIMIT)  # one object, laid out over many lines
            if len(line) > FILE_LIMIT:
                raise BadInput(f"{self.where} is over the limit of 64 MB")
            if line.isspace() or self._is_of_no_interest(line):
                continue
            row = self._parse(line)
            if row is not None:
                yield row

    def _is_of_no_interest(self, line: bytes) -> bool:
        return bool(self.clues) and line.endswith(b"}\n") and not any(clue in line for clue in self.clues)

    def _parse(self, line: bytes) -> Row | None:
        try:
            row: Any = json.loads(line)
        except (ValueError, RecursionError) as error:
            if self.clues and not line.endswith(b"\n"):
                return None  # a live session's last line, half written
            raise BadInput(f"{self.where} is not JSON in UTF-8, with one object a line: {error}") from None
        if not isinstance(row, dict):
            raise BadInput(f"{self.where} is not a JSON object")
        return row
