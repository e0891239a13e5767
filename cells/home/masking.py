"""Hiding what looks like a credential in text that we keep or repeat."""

import re

from cells.home.text import one_line

MASK = "***"

_NAME = (
    r"(?:token|secret|passw(?:or)?d|passphrase|_pass|[;_]pwd|credentials?|signature"
    r"""|(?:[_-]|api)key|_pat|(?:auth|\bpass)(?=["']|\ ?=))"""
)
_VALUE = r"""(?:"[^"]*"?|'[^']*'?|[^\s"'&;,]+)"""

# What is in the first group stays, and the rest of the match goes.
_AFTER_A_LABEL = rf"""(?aix)
      (\b(?:authorization|cookie)["']?\ {{0,9}}[:=]\ {{0,9}}["']?)[^"'\n]+
    | (   \bbearer\ +(?=\S{{4}})
        | {_NAME}(?:_\w{{1,20}})?\\?["']?[\ \t]{{0,20}}[=:](?![=:])[\ \t]{{0,20}}\\?
        | [?&](?:key|sig|code)=
        | (?:--[\w-]{{0,20}}(?:token|secret|pass|password|key)|_(?:auth_?token|access_key|password))\ ++(?![=:])
        | \b(?:password|passphrase|token|api\ key|identified)\ (?:is\ |by\ |(?=['"]))
        | \s(?:-u|--user)\ ?(?=["']?[^\s:]+:)
        | \b(?:mysql\w*|mariadb|mongo\w*|sqlcmd|sshpass|login)\s(?:[^\n|;]{{0,200}}?\s)?-p\ ?
        | \bredis-cli\s(?:[^\n|;]{{0,200}}?\s)?-a\ +
        | \becho\ (?=[^\n|]{{1,200}}\|[^\n|]{{0,200}}(?:sudo\ -S|--password-stdin|--with-token))
      ){_VALUE}"""
_BY_ITS_SHAPE = r"""(?x)
      (?<=://)(?:[^\s/:@]*:(?!\d+/)\S{1,200}|[^\s/@]+)(?=@)
    | \d{8,10}:[\w-]{30,}
    | (?<=hooks\.slack\.com/services/)\S+
    | -----BEGIN[A-Z ]*PRIVATE\ KEY-----[\s\S]*
    | \b(?:[sr]k[-_]|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|pypi-|rk1_|AIza|whsec_)[\w-]{12,}
    | \b(?:ya29|hv[sb]|SG)\.[\w.-]{12,}
    | \b(?:AKIA|ASIA)[A-Z0-9]{12,}
    | \beyJ[\w-]{8,}\.[\w.-]+
    | (?<![A-Za-z0-9])(?![0-9a-f]{40}\b)(?=[A-Za-z]*+\d)(?=\d*+[A-Za-z])[A-Za-z0-9]{32,}  # not a git commit
"""


def mask(text: str) -> str:
    return re.sub(_BY_ITS_SHAPE, MASK, re.sub(_AFTER_A_LABEL, rf"\1\2{MASK}", text))


def excerpt(text: str, limit: int) -> str:
    """One masked line of at most `limit` characters. Masked first, so that no cut hides a secret's shape."""
    return one_line(mask(text.lstrip()[: limit + 1000]), limit)
