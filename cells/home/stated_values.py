"""Finding a credential that reads as a word, by where it stands: in a sentence, a call, a login or a table.

Each rule gives the places at which a value would stand, and what is there goes unless it is an ordinary word.
"""

import re
from collections.abc import Iterator

from cells.home.ordinary_words import FILLERS, REMARK_OPENERS, is_ordinary
from cells.home.plain_words import MASK

Span = tuple[int, int]

CLAUSE_CHARS, REMARK_WORDS, SHORTEST_VALUE = 200, 10, 4

# These always mean a credential.
_SURE = r"""
      pa?ss?[ _-]?w[o0]?r?[dt] | pass[ _-]?(?:phrase|code) | kennwort | contraseña | senha | wachtwoord | пароль
    | (?-i:PIN|AUTH) | (?:access|door|wifi)[ ]code | (?:api|access|secret|licen[cs]e)[ _-]?key
    | (?:api|access|auth|bot)[ _-]?token | (?:client|webhook|shared)[ _-]?secret"""
# These often mean something else, so their value must also end its clause.
_UNSURE = r"token | secret | key | pass | pwd? | auth(?:[ ]header)?"
_LABEL = rf"(?ix) (?<![^\W_]) (?: (?P<sure>{_SURE}) | {_UNSURE} ) s? (?![\w/-]|\.\w)"

_LINKS = frozenset("is was are be 's ’s : - = == becomes remains ist lautet es est é".split())
_A_CHANGE = r"(?i)\b(?:(?:re)?set|chang|updat|rotat|switch)\w*\b[^.\n]*$"
_PIECE = r"""['’]s\b|[^\s"'`*()\[\]<>,;:=?|]+(?:'t\b)?|[:=]+"""
_CLAUSE_END = r"""["'`*)\]]*(?:[.,;!]?[ \r]*(?:\n|$)|[.,;!] )"""

_BEFORE_ITS_LABEL = rf"""(?ix)
    (?<!\S) ["'`]? ([^\s"'`]{{1,80}}+) ["'`]? [ ] (?:as|is|was|for) [ ] (?:the|my|our|your|its) [ ]
    (?:\w+[ ]){{0,2}}? (?:{_SURE}|token|secret) (?={_CLAUSE_END}|[ ](?:for|of|on|to|and|when)\b)"""
_AFTER_A_USER = r"""(?ix)
    (?: \b(?:login|creds|credentials?|user(?:name)?[ ]?/[ ]?pass\w*) (?:[ ](?:is|are))? [*:= ]{1,6}
        [\w.@*-]{1,60}+ (?:[ ]/[ ]|:|/(?=\w+\s*$))
      | \b(?:creds|credentials) : [ ] [\w.@*-]{1,60}+ [ ] (?=\S+[ ]*(?:\n|$))
      | \b(?:user(?:name)?|login) :? [ ] \S{1,60}+ [ ] (?:pass|pwd?) :? [ ]
    ) ([^\s/"']+)"""
_QUOTED = r"""(["'])([^\s"']{1,200})\1"""
# In code, what is assigned to a label or passed with it: `auth=("me", "x")`, `getenv("PASSWORD") or "x"`.
_CODE_AFTER_A_LABEL = rf"""(?ix)
    (?: (?:{_SURE}|(?<![a-z])auth(?![a-z])) \w{{0,20}}+ ["')\]]{{0,3}} [ ]? (?:==?|\bor\b|\|\||\?\?)
      | (?:basicauth|login|authenticate)\( | ["']--?[\w-]{{0,20}}?(?:{_SURE}|token|secret)["'],
    ) ([^\n;]{{1,200}})"""
_A_NAME = (
    r"--?[a-z-]+|\$\{?\w+\}?|[A-Z]+(?:_[A-Z]+)+|[\w.~-]*/[\w./-]*|[\w-]+\.[a-z]{1,4}|(?:secrets|env)\.\w+"
)
_A_HEADING = rf"(?ix) \W* (?:{_SURE}|token|secret) s? \W*"
_CELL = r"[^|\t,\n]+"


def without_stated_values(text: str) -> str:
    spans = [*_in_sentences(text), *_in_code(text), *_in_tables(text)]
    for pattern in (_BEFORE_ITS_LABEL, _AFTER_A_USER):
        spans += [match.span(1) for match in re.finditer(pattern, text) if _could_be_a_value(match[1])]
    pieces, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join(pieces) + text[position:]


def _in_sentences(text: str) -> Iterator[Span]:
    for label in re.finditer(_LABEL, text):
        before = text[max(label.start() - CLAUSE_CHARS, 0) : label.start()]
        after = text[label.end() : label.end() + CLAUSE_CHARS]
        clause = re.split(r"[\n|]|(?<=\w)[.!] ", after, maxsplit=1)[0]
        pieces = list(re.finditer(_PIECE, clause))
        words = [piece[0].lower() for piece in pieces]
        is_changed = re.search(_A_CHANGE, before) is not None
        places = list(_places_of_values(words, bool(label["sure"]), is_changed))
        if words and re.search(r"(?:^|\n|\bset )\Z", before):  # a line of just a label and a word
            places.append(0)
        for place in places:
            value = pieces[place][0].rstrip(".!")
            start = label.end() + pieces[place].start()
            end = start + len(value)
            ends_its_clause = re.compile(_CLAUSE_END).match(text, end)
            if _could_be_a_value(value) and (label["sure"] or ends_its_clause):
                yield start, end


def _places_of_values(words: list[str], is_sure: bool, is_changed: bool) -> Iterator[int]:
    """Among the words after a label: the very next, and the first after a link such as "is" or "to"."""
    links = _LINKS
    if is_changed or "changed" in words or "set" in words:
        links |= {"to"}
    if words and is_sure:
        yield _first_after(words, -1, skipping=frozenset(["..."]))
    reach = 1
    if words and words[0] in REMARK_OPENERS and is_sure:
        reach = REMARK_WORDS
        if words[0] in ("for", "on") and len(words) == 3:
            yield 2
    for place, word in enumerate(words[:reach]):
        if word in links:
            yield _first_after(words, place, skipping=FILLERS)


def _first_after(words: list[str], place: int, skipping: frozenset[str]) -> int:
    """Failing that the last, which is then a link or a filler, and so no value."""
    for later in range(place + 1, len(words)):
        if words[later] not in skipping:
            return later
    return len(words) - 1


def _in_code(text: str) -> Iterator[Span]:
    for statement in re.finditer(_CODE_AFTER_A_LABEL, text):
        for quoted in re.compile(_QUOTED).finditer(text, *statement.span(1)):
            if _could_be_a_value(quoted[2]):
                yield quoted.span(2)


def _in_tables(text: str) -> Iterator[Span]:
    """Each cell beneath a heading that is a label, for as long as the rows have as many cells."""
    columns: list[int] = []
    width = 0
    for line in re.finditer(r"[^\n]+", text):
        cells = list(re.compile(_CELL).finditer(text, *line.span()))
        if len(cells) == width and columns:
            yield from (cells[n].span() for n in columns if _could_be_a_value(cells[n][0].strip()))
        elif len(cells) > 1:
            columns = [n for n, cell in enumerate(cells) if re.fullmatch(_A_HEADING, cell[0])]
            width = len(cells)
        else:
            columns = []


def _could_be_a_value(word: str) -> bool:
    """A path, a flag, a variable and a label stay, because they say what was tried."""
    word = word.rstrip(".,;!")
    if len(word) < SHORTEST_VALUE or is_ordinary(word) or word.lower() in _LINKS:
        return False
    if re.fullmatch(_LABEL, word) or not any(map(str.isalnum, word)):
        return False
    return not re.fullmatch(_A_NAME, word)
