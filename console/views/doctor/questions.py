"""The ledger of deferred questions."""

from cells.home import Home
from cells.questions import Questions
from console.views.doctor.findings import Finding, Findings

MOST_NAMED = 10


def check(home: Home) -> Findings:
    board = Questions(home).board()
    yield Finding("ok", f"{len(board.waiting)} waiting of {len(board.items)}")
    for bad in board.bad[:MOST_NAMED]:
        yield Finding("warn", str(bad), "Mend or delete that item by hand.")
    unconfirmed = [item for item in board.finished if item.is_unread and item.is_unconfirmed]
    for item in unconfirmed[:MOST_NAMED]:
        text = f"#{item.id} will reach its agent as unconfirmed: there is no record that you gave it"
        yield Finding("warn", text, f"If the words are yours: celldeck dq confirm {item.id}")
