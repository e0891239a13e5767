"""What joins the cells: a trip's evidence in a capsule, and a session's thread after a compaction."""

from typing import TYPE_CHECKING

from cells.governor import Governor, State
from cells.governor.packet import ruled_out
from cells.home import Home
from cells.home.sessions import SessionRecord
from cells.home.settings import load_settings
from cells.home.text import clip, one_line
from cells.questions import Board
from cells.questions.block import outcome
from cells.questions.items import ANSWERED

if TYPE_CHECKING:
    from cells.delx import Capsule, Origin

RECENT_ANSWERS = 5
LISTED = 10
AUTOMATIC = "Sealed automatically at a compaction."


def origin_of(session: SessionRecord) -> "Origin":
    from cells.delx import Origin

    return Origin(session.project, session.branch, session.id)


def capsule_from(goal: str, state: State | None) -> "Capsule":
    """A draft with the goal, and the failed attempts under `refuted`."""
    from cells.delx.capsules import FIELD_CHARS, Capsule

    refuted = "\n".join(ruled_out(state)) if state else ""
    return Capsule(goal, blockers=state.reason if state else "", refuted=clip(refuted, FIELD_CHARS))


def automatic_capsule(session: SessionRecord, state: State, earlier: "list[Capsule]") -> "Capsule":
    """For a compaction. It must not hide the last capsule that somebody wrote, so it carries that along."""
    from cells.delx.capsules import FIELD_CHARS

    draft = capsule_from(state.goal or "not stated", state)
    done, refuted = AUTOMATIC, draft.refuted
    if written := next((capsule for capsule in earlier if not capsule.done.startswith(AUTOMATIC)), None):
        done += (
            f" The capsule before it had the goal: {written.goal}\nDone: {written.done}\nNext: {written.next}"
        )
        refuted = f"{written.refuted}\n{refuted}".strip()
    return draft._replace(
        done=clip(done, FIELD_CHARS), next=session.prompt or "not stated", refuted=clip(refuted, FIELD_CHARS)
    )


def seal_at_compaction(home: Home, session: SessionRecord) -> None:
    """Seal a capsule, if `celldeck.seal_on_compact` says so."""
    from cells.delx import CapsuleSettings, Delx

    if load_settings(home, CapsuleSettings).seal_on_compact:
        import asyncio

        delx, state = Delx(home, origin_of(session)), Governor(home).state(session.id)
        earlier = [kept.capsule for kept in delx.shelf.all()[0] if kept.project == session.project]
        asyncio.run(delx.seal(automatic_capsule(session, state, earlier)))


def word_of_capsules(home: Home, session: SessionRecord) -> str:
    """For a session's start: what an earlier session left."""
    from cells.delx import Delx

    delx = Delx(home)
    if not delx.shelf.path.is_dir() or delx.hosted or not (last := delx.shelf.last(session.project)):
        return ""
    about = f"{last.label(home.clock())}; its goal: {one_line(last.goal, 200)}"
    return f"[An earlier session left a capsule ({about}). delx_resume reads it.]"


def recap(session: SessionRecord, state: State, board: Board, cap: int) -> str:
    """What a summary is likeliest to have lost, in at most `cap` bytes."""
    answers = [item for item in board.finished if item.state == ANSWERED and item.delivered][:RECENT_ANSWERS]
    sections = {
        "Goal": [state.goal],
        "Latest prompt": [session.prompt],
        "Questions that still wait": [
            f"#{item.id} {one_line(item.question, 160)}" for item in board.waiting[:LISTED]
        ],
        "Recent answers and notes": [_shortened(outcome(item), item.id) for item in reversed(answers)],
        "Already ruled out": ruled_out(state)[-LISTED:],
    }
    lines = [line for title, parts in sections.items() if any(parts) for line in (f"{title}:", *parts)]
    text = "\n".join(["[celldeck: from before the compaction]", *lines]) if lines else ""
    return text.encode(errors="replace")[: max(cap, 0)].decode(errors="ignore")


def _shortened(text: str, number: int) -> str:
    return text if len(text) <= 500 else f"{text[:500]}… (deferred_questions get {number} has the rest)"
