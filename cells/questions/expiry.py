"""Reading when a question expires."""

import re
from datetime import datetime

from cells.home.errors import BadInput
from cells.home.text import one_line
from cells.questions.items import LATEST_TIME

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_SPAN = r"([0-9]{1,12})\s*([smhdw])\s*"


def read_expiry(text: str, now: float) -> int:
    """Unix seconds for `+90m`, `+1h 30m` or an ISO time, which is local unless it has a zone."""
    text = text.strip()
    shown = one_line(text, 40)
    if re.fullmatch(rf"\+\s*(?:{_SPAN})+", text.lower()):
        moment = now + sum(int(count) * _UNITS[unit] for count, unit in re.findall(_SPAN, text.lower()))
    else:
        try:
            moment = datetime.fromisoformat(text.upper()).timestamp()
        except (ValueError, OverflowError):
            example = "+90m, +7d, +1h 30m or an ISO time such as 2030-01-31T17:00"
            raise BadInput(f"cannot read the expiry {shown!r}: use {example}") from None
    if int(moment) <= now:
        raise BadInput(f"the expiry {shown!r} is not in the future")
    if moment > LATEST_TIME:
        raise BadInput(f"the expiry {shown!r} is too far away")
    return int(moment)
