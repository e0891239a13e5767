"""One item of the ledger: a question, or a note that was written already answered."""

from typing import Any, NamedTuple

from cells.home.text import digest

PENDING, ANSWERED, CANCELLED, EXPIRED = STATES = ("pending", "answered", "cancelled", "expired")
OPERATOR = "operator"
LATEST_TIME = 253402214400  # the last day that a calendar can show

# Nodecode drops members that it does not know, so what marks a note, and its subject, is in the key.
NOTE_KEY = "celldeck-note-"

# How the file holds an unread answer back from Nodecode, and tells the agent of it: see nodecode_block.py.
HELD = 1
POINTER_MARK = "; later answers did not fit here: "

# Session, key and creation time, since an id can be handed out twice. The words tell apart the
# items of a hand-written ledger that lacks the other three.
Identity = tuple[str, str, int, str]


class Item(NamedTuple):
    """Times are Unix seconds, and 0 means "not yet"."""

    id: int
    key: str = ""
    question: str = ""
    options: tuple[str, ...] = ()
    allow_text: bool = False
    session: str = ""
    state: str = PENDING
    answer: str = ""
    answer_from: str = ""
    created: int = 0
    expires_at: int = 0
    answered_at: int = 0
    delivered: int = 0

    # Whether one of the operator's own processes gave the answer. The ledger has no say in this.
    confirmed: bool = False

    @property
    def identity(self) -> Identity:
        return self.session, self.key, self.created, self.question

    @property
    def fingerprint(self) -> str:
        return digest(repr(self.identity))

    @property
    def is_note(self) -> bool:
        return self.key.startswith(NOTE_KEY)

    @property
    def subject(self) -> str:
        """For a correction or a forwarded answer, the fingerprint of the item that it is about."""
        if not self.is_note:
            return ""
        return self.key.partition("-on-")[2]

    @property
    def is_unconfirmed(self) -> bool:
        return self.state == ANSWERED and not self.confirmed

    @property
    def is_unread(self) -> bool:
        return self.state == ANSWERED and not self.delivered

    @property
    def sequence(self) -> tuple[int, int]:
        """Sorts answers and notes in the order in which they were given."""
        return self.answered_at, self.id

    def at(self, now: float) -> "Item":
        """The item as it stands at a time: past its expiry it is expired, whatever the file says."""
        if self.state == PENDING and now >= self.expires_at:
            return self._replace(state=EXPIRED)
        return self

    def members(self) -> dict[str, Any]:
        """As the ledger has it."""
        members = dict(zip(_TYPES, self, strict=False))
        members["options"] = list(self.options)
        return members


class BadItem(NamedTuple):
    """Something in `items` that is no question. It stays in the file."""

    position: int
    cause: str

    def __str__(self) -> str:
        return f"item {self.position} of questions.json is bad, and is kept as it is: {self.cause}"


_TYPES = {name: type(value) for name, value in Item(0)._asdict().items() if name != "confirmed"}
_TYPE_WORDS = {int: "a whole number", str: "text", bool: "true or false", tuple: "a list of texts"}


def read_item(row: Any) -> Item:
    """Raises `ValueError` with the cause."""
    if not isinstance(row, dict):
        raise ValueError("it is not an object")
    members: dict[str, Any] = {}
    for name, expected in _TYPES.items():
        value = row.get(name)
        if type(value) is not expected:
            if value is None or value is False:  # Lisp writes an empty value as false
                continue
            value = _convert(name, value, expected)
        members[name] = value
    for name in ("id", "question"):
        if name not in members:
            raise ValueError(f"it has no {name}")
    item = Item(**members)
    if item.state not in STATES:
        raise ValueError(f"its state is not one of {', '.join(STATES)}")
    if item.delivered == HELD and item.state == ANSWERED:
        item = item._replace(delivered=0)
    if POINTER_MARK in item.answer_from:
        item = item._replace(answer_from=item.answer_from.partition(POINTER_MARK)[0])
    return item


def _convert(name: str, value: Any, expected: type) -> Any:
    if expected is tuple and isinstance(value, list) and all(isinstance(option, str) for option in value):
        return tuple(value)
    if expected is int and isinstance(value, float) and abs(value) <= LATEST_TIME:
        return int(value)
    raise ValueError(f"its {name} is not {_TYPE_WORDS[expected]}")
