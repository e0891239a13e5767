"""Hiding what looks like a credential in text that we keep or repeat."""

import re

from cells.home.text import one_line

MASK = "***"

_NAME = r"(?:token|secret|passw(?:or)?d|passphrase|_pwd|credentials?|cookie|signature|(?:[_-]|api)key|_pass|_pat|auth)"
_VALUE = r"""(?:"[^"]*"?|'[^']*'?|[^\s"'&;,]+)"""

# What is in the first group stays, and the rest of the match goes.
_AFTER_A_LABEL = rf"""(?ix)(
      \b(?:bearer|authorization["']?\s?[:=]\s?["']?(?:bearer|basic|token)?)\s*+(?=\S{{4}})
    | {_NAME}(?:_\w{{1,20}})?\\?["']?\ ?[=:]\ ?\\?(?![=:])
    | [?&](?:key|sig|code)=
    | --[\w-]{{0,20}}(?:token|secret|password|key)\ +
    | \b(?:password|passphrase|token|api\ key)\ is\ +
    | \s(?:-u|--user)\ ?(?=["']?[^\s:]+:)
    | \b(?:mysql\w*|mariadb|sshpass|login)\s(?:[^\n|;]{{0,200}}?\s)?-p\ ?
    | \bredis-cli\s(?:[^\n|;]{{0,200}}?\s)?-a\ +
    ){_VALUE}"""
_BY_ITS_SHAPE = r"""(?x)
      (?<=://)[^\s/@]+(?=@)
    | (?<=hooks\.slack\.com/services/)\S+
    | -----BEGIN[A-Z ]*PRIVATE\ KEY-----[\s\S]*
    | \b(?:[sr]k[-_]|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|pypi-|rk1_|AIza|ya29\.)[\w-]{12,}
    | \b(?:AKIA|ASIA)[A-Z0-9]{12,}
    | \beyJ[\w-]{8,}\.[\w.-]+
    | (?<![A-Za-z0-9])(?![0-9a-f]{40}\b)(?=[A-Za-z]*+\d)(?=\d*+[A-Za-z])[A-Za-z0-9]{32,}  # not a git commit
"""


def mask(text: str) -> str:
    return re.sub(_BY_ITS_SHAPE, MASK, re.sub(_AFTER_A_LABEL, rf"\1{MASK}", text))


def excerpt(text: str, limit: int) -> str:
    """One masked line of at most `limit` characters. Masked first, so that no cut hides a secret's shape."""
    return one_line(mask(text.lstrip()[: limit + 1000]), limit)
