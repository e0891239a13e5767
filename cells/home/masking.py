"""Hiding credentials in text that we keep or repeat.

Prose keeps its words, and loses what follows a credential's label and what has a credential's shape. No list
knows every way to join a label to its value, so near a label it also loses any word that does not read as one,
and any word that stands where a sentence would put the value (see `stated_values`).
A command is held to the opposite rule: it keeps only what is plainly harmless.
"""

import re
import unicodedata

from cells.home.plain_words import MASK as MASK
from cells.home.plain_words import is_plain, only_harmless
from cells.home.text import one_line

NEAR_BEFORE, NEAR_AFTER = 40, 100  # characters around a label

_IN_OTHER_LANGUAGES = """
    passwort kennwort contraseña senha wachtwoord hasło пароль 密码 密碼 密钥 令牌 パスワード 비밀번호
""".split()
# A label ends in one of these, in any case, with perhaps a suffix: API_KEY2, secretAccessKey, password_prod.
_LABEL = rf"""
    (?: token(?!s\W{{1,4}}\d{{1,7}}\b) | secret | credential | signature
      | pass?[ _-]?(?:w[o0]rd|phrase|code|key) | pa?ss?wr?d | requirepass | mot[ ]de[ ]passe
      | (?:api|access|private|secret|licen[cs]e|signing|encryption|master|account|auth|app|admin|ssh|deploy)
        [ .]{{0,3}}key
      | [_-]key | (?-i:[a-z]Key) | [_./-](?:pass|pwd?|pat|psk) (?![a-z])
      | \b(?:pwd|pw|psw|p/w|pin|creds|t?otp|jwt|psk|(?-i:PAT)|j?sessionid) (?![a-z])
      | (?:recovery|backup|2fa|mfa|verification)[ ]code
      | (?:auth|\bpass|\bkey)(?=["']|[ ]?=(?!"\w+"[ ]value=))
      | (?:^|(?<=[\n,*])|(?<=,[ ]))(?-i:[Pp]ass)
      | (?u:{"|".join(_IN_OTHER_LANGUAGES)})
    ) s? (?: (?-i:[\d_A-Z-]) [\w-]{{0,24}}+ )?+"""
_MARKUP = r"""(?: [*_`"'\\\]~] | </?\w{1,8}> | &quot; | %22 ){0,6}"""
_QUALIFIER = r"(?: [ ]\([^()\n]{1,30}\) | [ ](?:for|of|to|on)(?:[ ][\w./@-]{1,30}){1,3}? | [ ]value )?"
_SEPARATOR = r"""
    (?: :[ ][&\w\[\]<>]{1,20}[ ]=(?!=)                 # with a type: `token: str = `
      | (?::|\?|\|\|)?= (?!=) >? | :(?!:) | %3[ad] | \uff1a | 是 | は | -> | <- | \u2192 | [\u2013\u2014-](?=[ ])
      | \|(?=[^\n|]+\|) | (?<=</t[dh]>) | (?<=</dt>) | <[td]d>
      | (?<=["']),(?=[ ]?["'][^"'\n]*["'][ ]?\))       # two arguments: `define("TOKEN", "x")`
      | ,?\s{0,20}+ ["']?value["']?[ ]?[:=]            # a name and a value, in XML, JSON or YAML
      | \((?=["'])
    )"""
# What may stand between the separator and the value: closing markup, a fence, a bullet, YAML's `|`.
_OPENING_MARKUP = r"""
    (?: \s{0,20}+ (?: [-*_|>\[(\#/]{1,2}(?=\s) | </\w{1,8}> | ```\w*\n | !!str ) ){0,3} \s{0,20}+ \\?"""
_VALUE = r"""(?: "{3}[^"]*"* | "[^"]*"? | '[^']*'? | `[^`]*`? | [^\s"']\S* )"""
# What is said of a credential more often than it is one.
_A_STATE = (
    r"(?:not|in|an?|the|still|now|just|missing|expired|invalid|valid|wrong|required|empty|set|stored|used)\b"
)

# The first group stays, and the rest of the match goes.
_AFTER_A_LABEL = rf"""(?aix)
    (   {_LABEL} {_MARKUP} {_QUALIFIER} {_MARKUP} [ \t]{{0,20}}+
        (?: {_SEPARATOR} {_OPENING_MARKUP}
          | (?<=[ ]) (?:is|was|are|(?:will|should)[ ]be|to|as)\b :? \s++ (?!{_A_STATE})
            (?: (?<!to[ ])(?<!as[ ]) | (?=[^\s\d]*\d) )
          | (?<=[ \t]) (?= ["'`] | (?=\S{{6}})(?!\S*[/(])[^\s\d]*\d )
        )
      | (?<![\w-]) --?[\w-]{{0,20}}? (?:token|secret|pass(?:word|wd|phrase)?|pwd|pw|key) \d? [ ]++ (?![=:-])
      | _(?:auth_?token|access_key|password) [ ]++ (?![=:])
      | \b(?:(?-i:ENV|ARG)|setenv|setx|set[ ]-\w{{1,3}}) [ ] \w{{0,40}}? {_LABEL} [ ]++ (?![=:])
      | \b(?:login[ ]\S{{1,80}} | with(?:[ ]the)?) [ ] password [ ] (?!{_A_STATE}|auth|login|reset|hash)
      | \brequirepass [ ] | --secret-string [ ]
      | \bbearer [ ]+ (?=\S{{4}})
      | \bidentified[ ]by[ ]
      | [?&] (?:key|sig|code) =
    ) {_VALUE}"""
# A single word that ends the line is a value too: after a remark and a colon, or beneath a heading.
_ALONE_AFTER_A_LABEL = rf"""(?aimx)
    (   \b {_LABEL} {_MARKUP}
        (?: [ ] [^\n=]{{1,60}}? :[ ] | [ ]{{0,9}} \r?\n (?:[=-]{{3,80}}+\r?\n)? \s{{0,20}}+ )
    ) (?= \S{{6}} ) [^\s/] \S*+ (?<![:.]) (?= [ \r]{{0,9}} $ )"""
_TO_THE_END_OF_THE_FIELD = rf"""(?aix)
    (   \b(?:authorization|cookie|(?:pass|seed|recovery)[ ]?phrase|mnemonic)
        {_MARKUP} [ ]{{0,9}} (?: [:=] | (?<=["']), ) [*]{{0,2}} [ ]{{0,9}} ["']?
      | \bpass[ ]?phrase [ ] is [ ] (?!{_A_STATE}) ["']?
      | (?:^|(?<=\n)) [*]{{0,2}} password [*]{{0,2}} : [*]{{0,2}} [ ] (?= (?:[a-z]+[ ]){{1,5}} [a-z]+ (?:\r?\n|$) )
      | <[\w-]{{0,20}} {_LABEL} >
    ) [^"'\n<]+"""
_AN_ARGUMENT = rf"""(?aix)
    (   \s(?:-u|--user) [ ]? (?=["']?[^\s:]+:)
      | \b(?:mysql\w*|mariadb|mongo\w*|sqlcmd|sshpass|login) \s (?:[^\n|;]{{0,200}}?\s)? -p [ ]?
      | \b(?:(?:un)?zip|7za?|(?:un)?rar) \s (?:[^\n|;]{{0,200}}?\s)? (?-i: -P[ ] | -h?p(?=\S) )
      | \bldap\w+ \s (?:[^\n|;]{{0,200}}?\s)? -w [ ]
      | \bhtpasswd [ ] -\w*b\w* [ ] \S+ [ ] \S+ [ ]
      | \bsqlplus [ ] \w+ / | \bsmbclient \s [^\n|;%]{{1,200}} %
      | \bsecret [ ] set [ ] \w+ [ ] (?:-b|--body) [ ]
      | \bconfig [ ] (?:--\w+[ ])? [\w.]{{1,60}} \. (?:token|password) [ ]
      | \bredis-cli \s (?:[^\n|;]{{0,200}}?\s)? -a [ ]+
      | \becho [ ] (?=[^\n|]{{1,200}} \| [^\n|]{{0,200}} (?:sudo[ ]-S|--password-stdin|--with-token|chpasswd))
    ) {_VALUE}"""
_BY_ITS_SHAPE = r"""(?x)
      (?<=://)(?:[^\s/:@]*:(?!\d+/)\S{1,200}|[^\s/@]+)(?=@)
    | \d{8,10}:[\w-]{30,}
    | (?<=hooks\.slack\.com/services/)\S+ | (?<=discord\.com/api/webhooks/)\S+
    | -----BEGIN[A-Z ]*PRIVATE\ KEY-----[\s\S]*
    | \b(?:[sr]k[-_]|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|pypi-|rk1_|AIza|whsec_)[\w-]{12,}
    | \b(?:ya29|hv[sb]|SG)\.[\w.-]{12,}
    | \b(?:AKIA|ASIA)[A-Z0-9]{12,}
    | \beyJ[\w-]{8,}\.[\w.-]+
    | (?<![A-Za-z0-9])(?![0-9a-f]{40}\b)(?=[A-Za-z]*+\d)(?=\d*+[A-Za-z])[A-Za-z0-9]{32,}  # not a git commit
"""
# `user:password@host`. A mail address, an image's digest and a package's version only look like it.
_BEFORE_A_HOST = r"""(?ax)
    ( (?<![\w.-]) (?!(?:mailto|npm|jsr|sips?|from|to|cc|author|e?mail):) [\w.-]{1,64}+ : )
    (?!//) [^\s"'`]{1,200} (?= @ (?!sha\d+:|v?\d+(?:\.\d+){0,2}(?![\w.])|latest\b) [\w\[] )"""

# Wider than `_LABEL`, because near one of these only what does not read as a word is lost.
_A_MENTION = r"""(?ax)
      token | secret | passw | passphrase | credential | api.?key | authorization
    | (?<![a-z]) (?:keys?|pass|pwd?|pin|auth|basicauth|httpbasicauth|login|salt|hmac|session.?id) (?![a-z])"""
_A_WORD = r"""[^\s"'`<>|,;()\[\]{}=:/\\]{6,}"""
_A_NAME_WITH_DIGITS = r"[A-Z]{1,4}\d{3,4}|(?i:oauth2|ed25519)|[0-9a-f]{40}|.*(?:\.[a-z]{1,5}|@[\d.]+)"

# A pattern is dear to compile and to run, so each has words without which it cannot match.
_LABEL_CLUES = (
    *"token secret pass pasw key pw psw p/w pin cred auth sig otp jwt psk sessionid".split(),
    *"_pat -pat .pat pat: pat= recovery backup 2fa mfa verification".split(),
    *_IN_OTHER_LANGUAGES,
)
_ARGUMENT_CLUES = (
    *(" -p", " -hp", "sudo -s", "secret set", ".token", ".password"),
    *"-u -stdin --with-token redis-cli ldap htpasswd chpasswd sqlplus smbclient".split(),
)
_STATEMENT_CLUES = (*_LABEL_CLUES, "login", " code")
_RULES = (
    (_TO_THE_END_OF_THE_FIELD, ("authorization", "cookie", "phrase", "mnemonic", "</", "password")),
    (_AFTER_A_LABEL, (*_LABEL_CLUES, "bearer", "identified", "code=")),
    (_ALONE_AFTER_A_LABEL, ("token", "secret", "passw", "passphrase", "key")),
    (_AN_ARGUMENT, _ARGUMENT_CLUES),
    (_BEFORE_A_HOST, ("@",)),
)


def mask(text: str) -> str:
    """The text without its credentials, and without the colours and odd spaces that could disguise a label."""
    text = _undisguised(text)
    lowered = text.lower()
    for pattern, clues in _RULES:
        if any(clue in lowered for clue in clues):
            text = re.sub(pattern, rf"\1{MASK}", text)
    text = re.sub(_BY_ITS_SHAPE, MASK, text)
    if any(clue in lowered for clue in _STATEMENT_CLUES):
        from cells.home.stated_values import without_stated_values

        text = without_stated_values(text)
    return _masked_near_labels(text)


def _undisguised(text: str) -> str:
    if "\x1b" in text:
        text = re.sub(r"\x1b\[[\d;]*m", "", text)
    if text.isascii():
        return text
    text = re.sub("[\xad\u200b\u2060]", "", text)
    wide_letters_and_odd_spaces = "[\uff21-\uff3a\uff41-\uff5a\xa0\u202f]+"
    return re.sub(wide_letters_and_odd_spaces, lambda odd: unicodedata.normalize("NFKC", odd[0]), text)


def _masked_near_labels(text: str) -> str:
    if not re.search(_A_MENTION, text.lower()):
        return text

    def judged(word: re.Match[str]) -> str:
        if _reads_as_a_word(word[0].strip("*_.!?")):
            return word[0]
        around = text[max(word.start() - NEAR_AFTER, 0) : word.end() + NEAR_BEFORE]
        if re.search(_A_MENTION, around.replace(word[0], " ").lower()):
            return MASK
        return word[0]

    return re.sub(_A_WORD, judged, text)


def _reads_as_a_word(word: str) -> bool:
    if not word.isascii() or is_plain(word):
        return True
    return re.fullmatch(_A_NAME_WITH_DIGITS, word) is not None


def excerpt(text: str, limit: int) -> str:
    """One masked line of at most `limit` characters. Masked first, so that no cut hides a secret's shape."""
    return one_line(mask(text.lstrip()[: limit + 1000]), limit)


def command_excerpt(command: str, limit: int) -> str:
    """Like `excerpt`, but all that stays is plain words, short numbers, flags' names and paths."""
    line = one_line(mask(command.lstrip()[: limit + 300]), limit + 60)
    return one_line(only_harmless(line), limit)
