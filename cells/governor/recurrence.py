"""Following each failure while the agent edits. No I/O."""

import re
from typing import NamedTuple

from cells.governor.attempts import EDITED, FAILED, Attempt
from cells.governor.calls import Call
from cells.governor.noise import without_noise
from cells.home.masking import excerpt
from cells.home.text import digest

FORGOTTEN_AFTER = 20  # calls in which a failure has not come back
MOST_FOLLOWED = 20
MOST_OF_ONE_CHECK = 10
MOST_EDITS = 6
NAME_CHARS = 200


class Check(NamedTuple):
    """A call, seen as a test of whether the agent's edits have worked."""

    attempt: Attempt
    number: int  # among the session's calls
    round_start: int  # the number of the first call of its round
    target: str  # equal for the same command, for edits of the same file, and else for the same tool
    runner: str
    is_edit: bool  # one command may edit and then test
    is_a_new_try: bool  # a tool, unlike a command, is tried anew by asking it something else
    names: dict[str, str]  # its first few failures: the name to show, by the key that tells one from another
    total: int  # of all its failures


class Failure(NamedTuple):
    """Invariant: each of its `times` was in another round, and came after the agent had changed something."""

    key: str
    name: str = ""
    times: int = 0
    seen_at: int = 0  # the number of the last check that named it
    target: str = ""  # of that check
    runner: str = ""
    fewest: int = 0  # the fewest failures that this target has named
    edited: bool = False  # since it was last named
    edits: str = ""  # the hints of what was changed for it, one a line


def check_of(
    call: Call, output: str, attempt: Attempt, failures: list[str], number: int, round_start: int
) -> Check:
    """`failures` are the failing tests or compiler messages in the output."""
    target = _target(call, attempt)
    names = {name: name for name in (excerpt(name, NAME_CHARS) for name in failures[:MOST_OF_ONE_CHECK])}
    is_an_error = attempt.outcome == FAILED and not names
    if is_an_error:
        names = {_key_of_an_error(call, output, attempt, target): attempt.line()}
    return Check(
        attempt,
        number,
        round_start,
        target=target,
        runner=call.runner(),
        is_edit=attempt.outcome == EDITED or call.is_edit_tool or (bool(names) and call.is_edit()),
        is_a_new_try=is_an_error and not call.script,
        names=names,
        total=max(len(failures), len(names)),
    )


def _target(call: Call, attempt: Attempt) -> str:
    if call.is_edit_tool and call.files:
        return attempt.hint
    if call.is_edit_tool or call.script:
        return attempt.call
    return digest(call.tool)


def _key_of_an_error(call: Call, output: str, attempt: Attempt, target: str) -> str:
    """A call that fails and names no test is itself the failure.

    Each try at an edit differs, so an edit is known by its file and the complaint. Any other call is known
    by its output, less the line numbers that editing moves.
    """
    if call.is_edit_tool and call.files:
        return attempt.line()
    said = digest(re.sub(r"(?:line |:)\d+", "", without_noise(output)))
    if call.is_edit_tool:
        return said
    return f"{target}:{said}"


def after_an_edit(failures: tuple[Failure, ...], hint: str) -> tuple[Failure, ...]:
    changed = []
    for failure in failures:
        earlier = [edit for edit in failure.edits.splitlines() if edit != hint]
        edits = "\n".join([*earlier, hint][-MOST_EDITS:])
        changed.append(failure._replace(edited=True, edits=edits))
    return tuple(changed)


def after_a_check(failures: tuple[Failure, ...], check: Check) -> tuple[Failure, ...]:
    """Count the failures that came back, follow the new ones, and drop those that are fixed or long gone."""
    known = {failure.key: failure for failure in failures if not _is_over(failure, check)}
    for key, name in check.names.items():
        known[key] = _seen_again(known.get(key) or Failure(key, name), check)
    nearest_to_tripping = sorted(known.values(), key=lambda failure: (-failure.times, -failure.seen_at))
    return tuple(nearest_to_tripping[:MOST_FOLLOWED])


def is_gone(failure: Failure, check: Check) -> bool:
    """Whether a failure that tripped is behind the agent: its runner now passes, or it fails differently."""
    if failure.key in check.names:
        return False
    if _is_over(failure, check) or check.target == failure.target:
        return True
    return not check.names and bool(check.runner) and check.runner == failure.runner


def _is_over(failure: Failure, check: Check) -> bool:
    if check.number - failure.seen_at > FORGOTTEN_AFTER:
        return True
    return check.target == failure.target and not check.names


def _seen_again(failure: Failure, check: Check) -> Failure:
    times = max(failure.times, 1)
    if (failure.edited or check.is_a_new_try) and failure.seen_at < check.round_start:
        times = failure.times + 1
    fewest = check.total
    if check.target == failure.target:
        if fewest < failure.fewest:
            times = 1  # the agent is working through a list, and has not reached this one
        fewest = min(fewest, failure.fewest)
    return failure._replace(
        times=times,
        seen_at=check.number,
        target=check.target,
        runner=check.runner,
        fewest=fewest,
        edited=False,
    )
