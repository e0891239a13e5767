"""Hiding credentials in text that we keep or repeat.

Prose keeps its words, and loses what follows a credential's label and what has a credential's shape.
A command is held to the opposite rule: it keeps only what is plainly harmless.
"""

import functools
import re

from cells.home.text import one_line

MASK = "***"

# A label ends in one of these, in any case, with perhaps a suffix: API_KEY2, secretAccessKey, password_prod.
_LABEL = r"""
    (?: token(?!s\W{1,4}\d{1,7}\b) | secret | pass[ _-]?(?:word|phrase|code) | passwd | credential | signature
      | (?:api|access|private|secret|licen[cs]e|signing|encryption|master|account|auth|app|admin)[ ]?key
      | [_-]key | (?-i:[a-z]Key) | [_.-](?:pass|pw|pat) | \b(?:pwd|pw|pin|creds) | _pwd
      | (?:auth|\bpass|\bkey)(?=["']|[ ]?=)
    ) s? (?: (?-i:[\d_A-Z-]) [\w-]{0,24}+ )?+"""
_MARKUP = r"""(?: [*_`"'\\\]~] | </?\w{1,8}> ){0,6}"""
_QUALIFIER = r"(?: [ ]\([^()\n]{1,30}\) | [ ](?:for|of|to|on)(?:[ ][\w./@-]{1,30}){1,3}? )?"
_SEPARATOR = r"(?: :?= (?!=) >? | :(?!:) | \uff1a | -> | \u2192 | [\u2013\u2014-](?=[ ]) | \|(?=[^\n|]+\|) )"
_OPENING_MARKUP = r"(?: \s{0,20}+ (?: [*_]{1,2}(?=\s) | </\w{1,8}> | ```\w*\n ) )? \s{0,20}+ \\?"
_VALUE = r"""(?: "[^"]*"? | '[^']*'? | `[^`]*`? | [^\s"']\S* )"""
# What is said of a credential more often than it is one.
_A_STATE = (
    r"(?:not|in|an?|the|still|now|missing|expired|invalid|valid|wrong|required|empty|set|stored|used)\b"
)

# The first group stays, and the rest of the match goes.
_AFTER_A_LABEL = rf"""(?aix)
    (   {_LABEL} {_MARKUP} {_QUALIFIER} {_MARKUP} [ \t]{{0,20}}+
        (?: {_SEPARATOR} {_OPENING_MARKUP}
          | (?<=[ ]) (?:is|was|are|to|as)\b :? \s++ (?!{_A_STATE}) (?: (?<!to[ ])(?<!as[ ]) | (?=[^\s\d]*\d) )
          | (?<=[ \t]) (?= ["'`] | (?=\S{{6}})(?!\S*[/(])[^\s\d]*\d )
        )
      | (?<![\w-]) --?[\w-]{{0,20}}? (?:token|secret|pass(?:word|wd|phrase)?|pwd|pw|key) \d? [ ]++ (?![=:-])
      | _(?:auth_?token|access_key|password) [ ]++ (?![=:])
      | \bbearer [ ]+ (?=\S{{4}})
      | \bidentified[ ]by[ ]
      | [?&] (?:key|sig|code) =
    ) {_VALUE}"""
_TO_THE_END_OF_THE_FIELD = rf"""(?aix)
    (   \b(?:authorization|cookie|pass[ ]?phrase) {_MARKUP} [ ]{{0,9}} [:=] [*]{{0,2}} [ ]{{0,9}} ["']?
      | <[\w-]{{0,20}} {_LABEL} >
    ) [^"'\n<]+"""
_AN_ARGUMENT = rf"""(?aix)
    (   \s(?:-u|--user) [ ]? (?=["']?[^\s:]+:)
      | \b(?:mysql\w*|mariadb|mongo\w*|sqlcmd|sshpass|login) \s (?:[^\n|;]{{0,200}}?\s)? -p [ ]?
      | \bredis-cli \s (?:[^\n|;]{{0,200}}?\s)? -a [ ]+
      | \becho [ ] (?=[^\n|]{{1,200}} \| [^\n|]{{0,200}} (?:sudo[ ]-S|--password-stdin|--with-token))
    ) {_VALUE}"""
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

# A pattern is dear to compile and to run, so each has words without which it cannot match.
_LABEL_CLUES = ("token", "secret", "pass", "key", "pw", "pin", "cred", "auth", "sig", "_pat", "-pat", ".pat")
_RULES = (
    (_TO_THE_END_OF_THE_FIELD, ("authorization", "cookie", "phrase", "</")),
    (_AFTER_A_LABEL, (*_LABEL_CLUES, "bearer", "identified", "code=")),
    (_AN_ARGUMENT, ("-u", " -p", "redis-cli", "sudo -s", "-stdin", "--with-token")),
)


def mask(text: str) -> str:
    lowered = text.lower()
    for pattern, clues in _RULES:
        if any(clue in lowered for clue in clues):
            text = re.sub(pattern, rf"\1{MASK}", text)
    return re.sub(_BY_ITS_SHAPE, MASK, text)


def excerpt(text: str, limit: int) -> str:
    """One masked line of at most `limit` characters. Masked first, so that no cut hides a secret's shape."""
    return one_line(mask(text.lstrip()[: limit + 1000]), limit)


def command_excerpt(command: str, limit: int) -> str:
    """Like `excerpt`, but all that stays is plain words, short numbers, flags' names and paths."""
    line = one_line(mask(command.lstrip()[: limit + 300]), limit + 60)
    return one_line(re.sub(_SHELL_WORD, lambda word: _harmless_word(word[0]), line), limit)


# A variable's quoted value belongs to its word. Other quoted text is judged a word at a time.
_SHELL_WORD = r"""\b[A-Z][A-Z\d_]*=(?:"[^"]*"?|'[^']*'?)|[^\s'"`|;&()<>{}\[\]\\]+"""
_PLAIN_PIECE = r"""(?x)
      (?: [a-z]{1,20} | [A-Z]{0,4}[a-z]{2,20} )
      (?: [A-Z]{1,4}[a-z]{2,20} | A[st] | By | I[dfnst] | No | O[fnr] | To | Up | V\d )*
      [A-Z]{0,4}
    | [A-Z]{1,16} | \d{1,5} | \w{1,4} | [^\x00-\x7f]+
    | (?:python|pip|sqlite|base|sha|md|utf|int|float|node|ruby|lib)\d{1,3}(?:sum)?
"""
MOST_DIGITS = 6


@functools.lru_cache(maxsize=4096)
def _harmless_word(word: str) -> str:
    name, equals, value = word.partition("=")
    if equals and name and "://" not in name:
        # A variable is how a command is handed a secret, whatever its name.
        if name.isupper() and not re.fullmatch(r"\d{0,5}|true|false|[~.$]*/\S*|\.", value):
            value = MASK
        return f"{_harmless_word(name)}={_harmless_word(value)}"
    if word.startswith(("/", "./", "../", "~/")) or "://" in word or re.search(r"/.*\.[a-z]{1,5}\b", word):
        return _harmless_path(word)
    if _is_plain(word):
        return word
    return MASK


def _harmless_path(path: str) -> str:
    """A path or an address keeps each plain part, and loses its query."""
    path, question_mark, _ = path.partition("?")
    parts = []
    for part in path.split("/"):
        is_numbered = re.fullmatch(r"[a-z_-]{1,30}(?:\d|\d{1,3}\.[a-z]{1,5})", part)
        if is_numbered or _is_plain(part.removeprefix(f"{MASK}@")):
            parts.append(part)
        else:
            parts.append(MASK)
    return "/".join(parts) + (question_mark and f"?{MASK}")


def _is_plain(word: str) -> bool:
    """Whether it is made of short pieces that read as words or numbers, with few digits in all."""
    if re.fullmatch(r"(?:\d{1,3}\.){3}\d{1,3}(?::\d{1,5})?|\d{1,5},\d{1,5}p|[\W_]{0,4}", word):
        return True
    word = re.sub(r"\b20\d\d-\d\d-\d\d\b", "", word)  # a date's digits are no secret
    if sum(map(str.isdigit, word)) > MOST_DIGITS or re.search(r"(?i)[b-df-hj-np-tv-xz]{7}", word):
        return False
    pieces = re.split(r"[-_./:,+~*=]+", word.lstrip("^$@#").rstrip("$?…"))
    return all(re.fullmatch(_PLAIN_PIECE, piece) for piece in pieces if piece)
