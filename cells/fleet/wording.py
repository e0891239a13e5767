"""Telling a server's "nothing found" from its "something went wrong", in words and in JSON. No I/O."""

import re
from typing import Any

_TROUBLE = r"""(?ix) \b(?:
      errors? | exception | fail(?:s|ed|ure)? | invalid | unauthori[sz]ed | unauthenticated | forbidden
    | denied | expired | revoked | exceeded | unavailable | unable | cannot | can't | could\ not | couldn't
    | timed?\ ?out | rate.?limit\w* | too\ many\ requests | credentials? | permissions? | not\ (?:signed|logged)\ in
    | (?:api|access)\ (?:keys?|tokens?) | authentication | authori[sz]ation | no\ such | no\ access | scopes
    | (?:sign|log)\ in | quota | credits | configured | connected | no\ connections? | nothing\ could
    )\b"""
_NOTHING_FOUND = r"""(?ix)
      \b(?:no|0|zero)\ (?:[\w'-]+\ ){0,3}(?:\w+[^\Ws]s|e?mail|data|news|result|match|activity|content|output)\b
    | \b(?:did\ not|didn't|could\ not|couldn't)\ (?:find|match|return)\ any
    | ^\W*(?:nothing\b|none\W*$|empty\b)
    | \b(?:is|are)\ empty\b"""
# How the one line of a failure opens. A line of a listing can hold any word, so this is narrower than _TROUBLE.
_OPENS_AS_A_FAILURE = r"""(?ix) ^\W*(?:
      (?:mcp\ |api\ |http\ |tool\ |an?\ (?:unexpected\ )?|internal\ (?:server\ )?)?(?:error|exception|fatal)(?:[:!\ ]|$)
    | (?:http\ |status:?\ )?[45]\d\d\b\W+(?:unauth|forbid|not\ found|bad\ |too\ many|internal|service|gateway|client)
    | (?:failed|unable)\ to\ | (?:could\ not|couldn't|cannot)\b
    | (?:request|authentication|login|connection)\ (?:failed|required|refused|timed)
    | (?:invalid|expired|missing|bad|no)\ (?:or\ \w+\ )?(?:api\ key|(?:access\ |auth\ )?token|credentials|auth)
    | (?:your\ )?(?:access\ )?(?:token|session|api\ key)\ (?:has\ |is\ )?(?:expired|invalid|revoked)
    | (?:unauthori[sz]ed|forbidden|not\ found)(?::|\W*$) | (?:access|permission)\ denied
    | (?:[\w-]+\ ){1,2}error: | something\ went\ wrong | please\ (?:sign|log)\ in
    | not\ (?:authenticated|signed\ in|logged\ in)
    | (?:api\ )?(?:rate\ limit|quota)\ (?:exceeded|reached) | too\ many\ requests | service\ unavailable
    )"""
_OPENS_AS_A_TRACE = r"\s*(?:\w*(?:Error|Exception)|error|fatal):\s|\s*Error \w|\s*Traceback \(most recent"
_NAMES_AN_ERROR = r"(?i)(?:err(?:or)?s?|fault|exception)_?(?:code|msg|messages?|description|type)?|timed_?out"
_NAMES_A_SUCCESS = r"(?i)ok|success(?:ful)?|(?:is_?)?(?:authenticated|authori[sz]ed|logged_?in)"
_A_FAILING_CODE = r"(?i)(?:\w+_)?(?:denied|limit(?:ed)?|exceeded|exhausted|invalid|error)(?:_\w+)?"

MESSAGE_MEMBERS = ("message", "msg", "detail", "error_description", "errorMessage", "error_message", "reason")
_STATUS_MEMBERS = ("code", "status", "statusCode", "status_code", "errorCode", "error_code")
_ERROR_MEMBERS = frozenset(
    "id error errors jsonrpc title type source meta links details path locations extensions timestamp "
    "instance request_id requestId documentation_url successful success ok".split()
).union(MESSAGE_MEMBERS, _STATUS_MEMBERS)
LONGEST_REMARK = 400


def says_nothing_found(text: str) -> bool:
    """Whether the text is a short remark such as "No results", and no complaint."""
    text = text.strip()
    if len(text) > LONGEST_REMARK or text.count("\n") > 2 or not re.search(_NOTHING_FOUND, text):
        return False
    # "No failed jobs" and "No issues match 'error'" are good news, whatever words they hold.
    rest = re.sub(r"""(?<!\w)(["'`]).*?\1""", "", text)
    rest = re.sub(r"(?i)\bno (?:\w+ )?(?:errors?|exceptions|fail\w+)|\bcould(?: not|n't) find any", "", rest)
    return not sounds_like_trouble(rest)


def sounds_like_trouble(text: str) -> bool:
    return re.search(_TROUBLE, text[:LONGEST_REMARK]) is not None


def reads_as_a_failure(text: str) -> bool:
    """Whether a text answer is an error that its server forgot to mark as one."""
    if re.match(_OPENS_AS_A_TRACE, text):
        return True
    text = text.strip()
    if "\n" in text or says_nothing_found(text):
        return False
    return re.search(_OPENS_AS_A_FAILURE, text[:LONGEST_REMARK]) is not None


def declares_failure(members: dict[str, Any]) -> bool:
    """Whether an object that is no item says outright that the call failed."""
    return bool(members.get("error")) or members.get("successful") is False or members.get("success") is False


def has_failing_status(members: dict[str, Any]) -> bool:
    if members.get("ok") is False or members.get("isError") is True:
        return True
    statuses = (str(members[name]) for name in _STATUS_MEMBERS if isinstance(members.get(name), str | int))
    return any(re.fullmatch(r"(?i)[45]\d\d|error|fail|failed|failure", status) for status in statuses)


def _has_troubled_message(members: dict[str, Any]) -> bool:
    messages = [members[name] for name in MESSAGE_MEMBERS if isinstance(members.get(name), str)]
    return any(sounds_like_trouble(message) and not says_nothing_found(message) for message in messages)


def hints_at_failure(members: dict[str, Any]) -> bool:
    """Whether an object has any sign of failure. That is enough when the answer has no items."""
    if has_failing_status(members) or _has_troubled_message(members):
        return True
    for name, value in members.items():
        if re.fullmatch(_NAMES_AN_ERROR, name) and _reports_something(value):
            return True
        if re.fullmatch(_NAMES_A_SUCCESS, name) and value is False:
            return True
        if name in _STATUS_MEMBERS and re.fullmatch(_A_FAILING_CODE, str(value)[:80]):
            return True
    return False


def _reports_something(value: Any) -> bool:
    """Some services fill their error members on success too, with 0 or "ok"."""
    return bool(value) and str(value).lower() not in ("0", "200", "ok", "success", "none", "no error")


def is_an_error_object(members: dict[str, Any]) -> bool:
    """Whether an object is only an error, though it has an id: many APIs number their errors."""
    if not members.keys() <= _ERROR_MEMBERS:
        return False
    if "jsonrpc" in members or members.keys() <= {"id", "error"}:
        return declares_failure(members)
    has_message = any(name in members for name in (*MESSAGE_MEMBERS, "error"))
    if has_message and has_failing_status(members):
        return True
    return has_message and sounds_like_trouble(str(members.get("id")).replace("_", " "))
