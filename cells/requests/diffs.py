"""An edit as a unified diff, in a time that the operator does not notice."""

import re

# Comparing more lines than this takes too long, so they all show as replaced.
COMPARED_LINES = 2000
CONTEXT_LINES = 3


def diff_of(path: str, before: str, after: str) -> str:
    """Only the stretch from the first changed line to the last is compared, so a file may be of any length."""
    import difflib

    old, new = before.splitlines(), after.splitlines()
    same_at_start = _count_same(old, new)
    same_at_end = _count_same(old[same_at_start:][::-1], new[same_at_start:][::-1])
    skipped = max(same_at_start - CONTEXT_LINES, 0)
    dropped = max(same_at_end - CONTEXT_LINES, 0)
    old = old[skipped : len(old) - dropped]
    new = new[skipped : len(new) - dropped]

    if len(old) + len(new) <= COMPARED_LINES:
        lines = list(difflib.unified_diff(old, new, path, path, n=CONTEXT_LINES, lineterm=""))
    else:
        lines = [f"--- {path}", f"+++ {path}", f"@@ -1,{len(old)} +1,{len(new)} @@"]
        lines += [f"-{line}" for line in old]
        lines += [f"+{line}" for line in new]
    return "\n".join(_renumbered(line, skipped) for line in lines)


def _count_same(old: list[str], new: list[str]) -> int:
    """How many lines both begin with."""
    for count, (old_line, new_line) in enumerate(zip(old, new, strict=False)):
        if old_line != new_line:
            return count
    return min(len(old), len(new))


def _renumbered(line: str, skipped: int) -> str:
    """A hunk's heading counts from the start of the file."""
    if not line.startswith("@@"):
        return line
    return re.sub(r"(?<=[-+])\d+", lambda number: str(int(number[0]) + skipped), line)
