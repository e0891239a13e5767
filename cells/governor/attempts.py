"""What a tool result comes to: a hint, an outcome, and a fingerprint that ignores noise. No I/O."""

import re
from typing import NamedTuple

from cells.governor.calls import Call
from cells.governor.events import ToolResult
from cells.governor.failures import failures_in
from cells.governor.noise import EXAMINED_CHARS, without_noise
from cells.home.masking import excerpt
from cells.home.text import digest

OK, FAILED, NOTHING_FOUND, WAITED = "ok", "failed", "found nothing", "waited"
# These succeeded too, but did more than look.
EDITED, WORKED, REPORTED_FAILURE = "edited", "worked", "reported a failure"
ENDING_CHARS = 160

_TROUBLE = ("error", "fail", "fatal", "no such", "not found", "denied", "traceback")


class Attempt(NamedTuple):
    hint: str
    outcome: str
    ending: str
    fingerprint: str  # equal for the same call with the same result

    @property
    def call(self) -> str:
        """Equal for the same call, whatever its result."""
        return self.fingerprint[:16]

    def moved_on_from(self, earlier: "Attempt") -> bool:
        """The same call with another result: polling that is getting somewhere."""
        return self.call == earlier.call and self.fingerprint != earlier.fingerprint

    def line(self) -> str:
        return f"{self.hint}: {self.ending}"


class Reading(NamedTuple):
    """All that can be said of a result without knowing its session. Making it is most of the work."""

    call: Call
    attempt: Attempt
    failures: list[str]  # the failing tests or compiler messages that it names


def reading_of(result: ToolResult, *, masked: bool = True) -> Reading:
    """One that is not `masked` is quicker to make, and fit only for counting."""
    call = Call(result.tool, result.arguments, result.files, masked=masked)
    failures = []
    if not call.shows_files:
        failures = failures_in(result.output)
    return Reading(call, _attempt(call, result, failures), failures)


def _attempt(call: Call, result: ToolResult, failures: list[str]) -> Attempt:
    outcome = _outcome(call, result, failures)
    said = result.output
    if result.failed or not call.shows_files:
        said = without_noise(said)
    fingerprint = f"{_call_digest(result)}:{digest(outcome + said)}"
    return Attempt(call.hint(), outcome, _ending(call, outcome, result, failures), fingerprint)


def _call_digest(result: ToolResult) -> str:
    arguments = result.arguments
    if isinstance(arguments, dict) and "command" in arguments and "description" in arguments:
        arguments = {name: value for name, value in arguments.items() if name != "description"}
    if isinstance(arguments, dict):
        arguments = sorted(arguments.items(), key=lambda member: str(member[0]))
    return digest(f"{result.tool} {arguments}")


def _outcome(call: Call, result: ToolResult, failures: list[str]) -> str:
    if result.failed:
        return _outcome_of_an_error(call, result)
    is_edit = call.is_edit()
    does_work = is_edit or call.does_work()
    if not does_work and (call.waits() or call.finds_a_job_alive(result.output, failed=False)):
        return WAITED
    if failures:
        return REPORTED_FAILURE
    if is_edit:
        return EDITED
    if does_work:
        return WORKED
    return OK


def _outcome_of_an_error(call: Call, result: ToolResult) -> str:
    """Some programs exit with an error to say "nothing found" or "not finished yet"."""
    said = result.output[:200].strip()
    if call.is_search_tool() and re.match(r"(?i)no (match|result|file)|$", said):
        return NOTHING_FOUND
    ending = result.output[-EXAMINED_CHARS:].lower()
    if any(word in ending for word in _TROUBLE):
        return FAILED
    if call.finds_a_job_alive(result.output, failed=True):
        return WAITED
    if call.waits():
        return FAILED
    if said in ("", "0") and result.exit_code in (1, 123, None) and call.has_a_search():
        return NOTHING_FOUND
    if result.exit_code == 1 and call.ends_in_a_search():
        return NOTHING_FOUND
    return FAILED


def _ending(call: Call, outcome: str, result: ToolResult, failures: list[str]) -> str:
    if outcome in (EDITED, WORKED):
        return OK
    if outcome not in (FAILED, REPORTED_FAILURE):
        return outcome
    ending = outcome
    if outcome == FAILED and result.exit_code is not None:
        ending += f" (exit {result.exit_code})"
    output = result.output
    if call.is_edit_tool:
        output = output.strip().partition("\n")[0]  # the rest quotes the edit
    cause = excerpt(", ".join(failures[:5]) or _cause(output), ENDING_CHARS)
    return f"{ending}: {cause}".removesuffix(": ")


def _cause(output: str) -> str:
    """The last line that names an error, else the last line."""
    if "PRIVATE KEY-----" in output:
        return "(a private key)"  # its lines do not look secret one at a time
    lines = output[-EXAMINED_CHARS:].strip().splitlines() or [""]
    for line in reversed(lines):
        if any(word in line.lower() for word in ("error", "fail", "fatal")):
            return line
    return lines[-1]
