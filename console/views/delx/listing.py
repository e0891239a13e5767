"""How capsules are listed, in the pane and by the command."""

from cells.delx import LOCAL, RECEIVED, SENT, UNSENT, Kept, Origin, Status, worktree_of
from cells.home import Home, duration, find_project

STATE_WORDS = {LOCAL: "sealed", SENT: "sent", RECEIVED: "fetched", UNSENT: "✗ unsent"}
NOT_SET = "not set"


def origin_here(home: Home, session: str = "", *, claim: bool = False) -> Origin:
    """The working folder's project, branch and worktree."""
    project = find_project(home, ".", claim=claim)
    return Origin(project.name, project.branch, session, worktree_of("."))


def standing(kept: Kept, now: float) -> str:
    """Such as "sealed 2h ago"."""
    return f"{STATE_WORDS.get(kept.state, kept.state)} {duration(now - kept.at)} ago"


def account_facts(status: Status) -> dict[str, str]:
    return {
        "endpoint": status.endpoint,
        "agent": status.agent or NOT_SET,
        "session": status.session or NOT_SET,
    }
