"""The ledger of deferred questions."""

from cells.home import Home
from cells.questions import Questions
from console.views.doctor.findings import Finding, Findings


def check(home: Home) -> Findings:
    board = Questions(home).board()
    yield Finding("ok", f"{len(board.waiting)} waiting of {len(board.items)}")
    for bad in board.bad[:10]:
        yield Finding("warn", str(bad), "Mend or delete that item by hand.")
