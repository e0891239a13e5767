"""Editing a memory entry in $EDITOR."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from cells.home import BadInput, Refusal
from cells.home.disk import decode
from cells.home.errors import storage_errors
from cells.nachos import Note


def run_editor(text: str) -> str:
    """What the operator made of the text. Takes over the terminal until the editor exits."""
    command = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with tempfile.TemporaryDirectory(prefix="celldeck-") as folder:
        path = Path(folder, "entry.md")
        with storage_errors(f"run {command} on", path):
            path.write_text(text, "utf-8")
            try:
                status = subprocess.call([*shlex.split(command), str(path)])
            except ValueError as error:
                raise BadInput(f"EDITOR cannot be read as a command: {error}") from None
            if status:
                raise Refusal(f"{command} exited with status {status}, so nothing was saved")
            return decode(path.read_bytes(), "the edited entry")


def read_note(text: str, base: Note) -> Note:
    """The inverse of `Note.markdown`. A heading that was deleted stays as it was."""
    lines = text.removeprefix("\ufeff").strip().splitlines(keepends=True)
    headings = {"#": base.category, "##": base.title}
    for level in headings:
        if lines and lines[0].startswith((f"{level} ", f"{level}\t")):
            headings[level] = lines.pop(0).removeprefix(level).strip()
        while lines and not lines[0].strip():
            lines.pop(0)
    return Note(headings["##"], headings["#"], "".join(lines))
