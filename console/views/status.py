"""The counts of `celldeck status`. Each imports only its own cell, because a status bar asks every few seconds."""

from collections.abc import Callable, Mapping

from cells.home import FAILED, Disabled, Home, Refusal

# These are named only when there are some, so that the usual line stays short.
RARE = ("blocked", "failed")


def counts_of(home: Home) -> dict[str, int | None]:
    """None stands for a count that cannot be read. A cell that is off has no count."""
    counts: dict[str, int | None] = {}
    for names, count in COUNTERS.items():
        try:
            counts.update(zip(names, count(home), strict=True))
        except Disabled:
            continue
        except Refusal:
            counts.update(dict.fromkeys(names))
    return counts


def status_line(counts: Mapping[str, int | None]) -> str:
    words = []
    for name, count in counts.items():
        if count is None:
            words.append(f"? {name}")
        elif count or name not in RARE:
            words.append(f"{count} {name}")
    line = " · ".join(words)
    if None in counts.values():
        return f"{line} (see celldeck doctor)"
    return line


def _blocked_and_failed(home: Home) -> tuple[int, int]:
    if not any(home.private("agents", "live").glob("*.json")):
        return 0, 0
    from cells.agent import BLOCKING, Waits

    kinds = [wait.kind for wait in Waits(home).of_agents()]
    return sum(kind in BLOCKING for kind in kinds), kinds.count(FAILED)


def _waiting(home: Home) -> tuple[int]:
    from cells.questions import Questions

    return (len(Questions(home).board().waiting),)


def _stuck(home: Home) -> tuple[int]:
    from cells.governor import Governor

    return (len(Governor(home).stuck()),)


def _new(home: Home) -> tuple[int]:
    from cells.fleet import count_unreported

    return (count_unreported(home),)


COUNTERS: dict[tuple[str, ...], Callable[[Home], tuple[int, ...]]] = {
    RARE: _blocked_and_failed,
    ("waiting",): _waiting,
    ("stuck",): _stuck,
    ("new",): _new,
}
