"""Editing a memory entry in $EDITOR."""

import os
import shlex
import signal
import subprocess
import tempfile
from pathlib import Path

from cells.home import Refusal, decode, read_bytes, storage_errors
from cells.nachos import Note


def run_editor(text: str) -> str:
    """What the operator made of the text. Takes over the terminal until the editor exits."""
    command = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    path = draft_file(text)
    # Ctrl+C is for the editor. A handler, unlike ignoring the signal, is not inherited.
    handler = signal.signal(signal.SIGINT, lambda number, frame: None)
    try:
        with storage_errors(f"run {command} on", path):
            if status := subprocess.call([*shlex.split(command), str(path)]):
                raise Refusal(f"{command} exited with status {status}, so nothing was saved")
            edited = decode(path.read_bytes(), "the edited entry")
    except (Refusal, ValueError) as error:
        if read_bytes(path) in (None, text.encode()):
            path.unlink(missing_ok=True)
            raise Refusal(str(error)) from None
        raise Refusal(f"{error}; the draft is in {path}") from None
    finally:
        signal.signal(signal.SIGINT, handler)
    path.unlink()
    return edited


def draft_file(text: str) -> Path:
    with storage_errors("write in", Path(tempfile.gettempdir())):
        descriptor, path = tempfile.mkstemp(".md", "celldeck-draft-")
        with open(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
    return Path(path)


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
