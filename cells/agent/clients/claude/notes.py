"""Where Claude Code keeps what it has learned."""

import os
import re
from pathlib import Path

from cells.home.repositories import find_repository


def notes_folder(beside_transcript: str, cwd: str) -> str:
    """Transcripts are filed by working folder, but a repository's worktrees and subfolders share one memory."""
    beside = Path(beside_transcript)
    repository = find_repository(Path(os.path.realpath(cwd)))
    if not beside.parent.name.startswith(_filed_as(repository.checkout)):
        return beside_transcript
    common = beside.parent.with_name(_filed_as(repository.root)) / beside.name
    if os.path.isdir(beside) and not os.path.isdir(common):
        return beside_transcript
    return str(common)


def _filed_as(folder: Path) -> str:
    return re.sub("[^A-Za-z0-9]", "-", str(folder))
