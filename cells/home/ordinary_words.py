"""The English words that stand beside a credential's label without being its value."""

# What may come between a label and its value: "the password is now just the word X".
FILLERS = frozenset(
    """
    a actually again also an basic been being currently just literally now probably set changed simply still the
    to word
    """.split()
)
# After one of these, a remark on the credential goes on: "the password that we use on staging is X".
REMARK_OPENERS = frozenset(
    "at for from had has have here i in of on should that to used we which will would you".split()
)
_GRAMMAR = """
    about above after all and another any anything are as because before below between both but by can cannot
    could did does doesn't don't each either else every everything first gets had has have her here his how if
    instead into is isn't it it's its itself like may me might mine must my need needs never next no none nor not
    nothing off once one only or other our ours out over please same shall should since so some something such than
    their them then there these they this those through too twice under unless until use uses using very via was
    wasn't were what whatever when where whether while who why with within without won't yet your yours
"""
_STATES = """
    absent always available bad blank broken correct different empty enough false fine gone good hidden important
    incorrect insecure invalid kept known long lost mandatory necessary new null okay old optional plain plaintext
    present read ready right safe secure sent short shown stale strong true undefined unique unknown unset valid
    visible weak written wrong
"""
# With one of these after it, the label names a thing that is about credentials: "the password field".
_THINGS = """
    argument auth authentication authorization box bug button cache callback change check column complexity config
    confirmation create delete dialog docs email endpoint entry env environment error exchange expiration expiry
    failure feature field file flag flow form format generation generator handler hash header helper history input
    issue key leak length limit link list logic login logout management manager match mismatch model name option
    page pair parameter path pattern policy prompt protection provider recovery refresh request requirement reset
    rotation route rule scan screen service setting setup step storage store strength string support table test
    token type update usage validation validator value variable verification version work
"""
_ORDINARY = FILLERS | REMARK_OPENERS | frozenset(f"{_GRAMMAR} {_STATES} {_THINGS}".split())


def is_ordinary(word: str) -> bool:
    """Participles count, because most of what is said of a credential is one: "expired", "missing"."""
    word = word.lower()
    if word in _ORDINARY or word.removesuffix("s") in _ORDINARY:
        return True
    return word.isalpha() and word.endswith(("ed", "ing"))
