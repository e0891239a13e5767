"""The note that gives a capsule to a live session. No I/O."""

from cells.delx.capsules import FIELD_CHARS, Kept
from cells.delx.resuming import field_lines, framed
from cells.home.text import clip

# A note takes 3,500 characters and 6,000 bytes. Keeping to the smaller figure in bytes meets both.
NOTE_BYTES = 3500
PLACE_CHARS = 200


def handing_note(kept: Kept, now: float) -> str:
    """The operator's request, then the capsule as quoted data.

    If that is too long, the longest fields are cut, so that every field still has its say.
    """
    chars = FIELD_CHARS
    note = _note(kept, now, chars)
    while len(note.encode()) > NOTE_BYTES and chars > 1:
        chars = chars * 9 // 10
        note = _note(kept, now, chars)
    return note


def _note(kept: Kept, now: float, chars: int) -> str:
    shown = kept.capsule.clipped(chars)
    request = "Please take over the task in this capsule. Check it against the files before you rely on it."
    if shown != kept.capsule:
        request += f" It is shortened here: first read all of it with delx_resume, id {kept.id}."
    else:
        request += f" delx_resume with id {kept.id} reads it again, with any remembered lines."
    lines = field_lines(shown)
    if kept.worktree:
        lines.append(f"worktree: {clip(kept.worktree, PLACE_CHARS)}")
    note = f"{request}\n{framed(kept.label(now), lines)}"
    return note.encode(errors="replace").decode()  # JSON can carry half a character, and a note cannot
