"""What joins the cells: a trip's evidence in a capsule, and a session's thread after a compaction."""

from typing import TYPE_CHECKING

from cells.governor import Governor, State, ruled_out
from cells.home import Home
from cells.home.sessions import SessionRecord
from cells.home.settings import load_settings
from cells.home.text import one_line
from cells.questions import Board
from cells.questions.block import outcome
from cells.questions.items import ANSWERED

# Every hook event imports this module, and few of them need the Delx cell.
if TYPE_CHECKING:
    from cells.delx import Capsule, Origin

RECENT_ANSWERS = 5
LISTED = 10
ANSWER_CHARS = 500
AUTOMATIC = "Sealed automatically at a compaction."
NOT_STATED = "not stated"


def origin_of(session: SessionRecord) -> "Origin":
    from cells.delx import Origin, worktree_of

    origin = Origin(session.project, session.branch, session.id)
    if not session.folder:
        return origin
    return origin._replace(worktree=worktree_of(session.folder))


def capsule_from(goal: str, state: State | None) -> "Capsule":
    """A draft with the goal, and the failed attempts under `refuted`."""
    from cells.delx import Capsule

    if state is None:
        return Capsule(goal)
    return Capsule(goal, blockers=state.reason, refuted="\n".join(ruled_out(state))).clipped()


def automatic_capsule(session: SessionRecord, state: State, earlier: "list[Capsule]") -> "Capsule":
    """For a compaction. It must not hide the last capsule that somebody wrote, so it carries that along."""
    draft = capsule_from(state.goal or NOT_STATED, state)
    done, refuted = AUTOMATIC, draft.refuted
    written = [capsule for capsule in earlier if not capsule.done.startswith(AUTOMATIC)]
    if written:
        last = written[0]
        done += f" The capsule before it had the goal: {last.goal}\nDone: {last.done}\nNext: {last.next}"
        refuted = f"{last.refuted}\n{refuted}".strip()
    return draft._replace(done=done, next=session.prompt or NOT_STATED, refuted=refuted).clipped()


def seal_at_compaction(home: Home, session: SessionRecord) -> None:
    """Keep a capsule, if `celldeck.seal_on_compact` says so. This never waits for the network."""
    from cells.delx import UNSENT, CapsuleSettings, Delx

    if not load_settings(home, CapsuleSettings).seal_on_compact:
        return
    delx = Delx(home, origin_of(session))
    state = Governor(home).state(session.id)
    earlier = [kept.capsule for kept in delx.left().all_own]
    kept = delx.keep(automatic_capsule(session, state, earlier))
    if kept.state == UNSENT:
        from cells.delx.courier import send_later

        send_later(home, kept)


def word_of_capsules(home: Home, session: SessionRecord) -> str:
    """For a session's start: this worktree's or branch's capsule, and the names of the others."""
    if not home.own("capsules").is_dir():
        return ""
    from cells.delx import Delx

    return Delx(home, origin_of(session)).left().word_at_start()


def recap(session: SessionRecord, state: State, board: Board, cap: int) -> str:
    """What a summary is likeliest to have lost, in at most `cap` bytes."""
    waiting = board.waiting[:LISTED]
    answered = [item for item in board.finished if item.state == ANSWERED and item.delivered]
    oldest_first = reversed(answered[:RECENT_ANSWERS])
    sections = {
        "Goal": [state.goal],
        "Latest prompt": [session.prompt],
        "Questions that still wait": [f"#{item.id} {one_line(item.question, 160)}" for item in waiting],
        "Recent answers and notes": [_shortened(outcome(item), item.id) for item in oldest_first],
        "Already ruled out": ruled_out(state)[-LISTED:],
    }
    lines = []
    for title, parts in sections.items():
        if any(parts):
            lines += [f"{title}:", *parts]
    if not lines:
        return ""
    text = "\n".join(["[celldeck: from before the compaction]", *lines])
    return text.encode(errors="replace")[: max(cap, 0)].decode(errors="ignore")


def _shortened(text: str, number: int) -> str:
    if len(text) <= ANSWER_CHARS:
        return text
    return f"{text[:ANSWER_CHARS]}… (deferred_questions get {number} has the rest)"
