"""What an agent is blocked on, and deciding it. All of it is in the private folder, and none in the home."""

from typing import TYPE_CHECKING

from cells.home import lazy_exports
from cells.requests.request import ALLOW as ALLOW
from cells.requests.request import ALWAYS as ALWAYS
from cells.requests.request import ANSWER as ANSWER
from cells.requests.request import COMMAND as COMMAND
from cells.requests.request import DENY as DENY
from cells.requests.request import DIFF as DIFF
from cells.requests.request import PERMISSION as PERMISSION
from cells.requests.request import PLAN as PLAN
from cells.requests.request import QUESTION as QUESTION
from cells.requests.request import TEXT as TEXT
from cells.requests.request import Decision as Decision
from cells.requests.request import Question as Question
from cells.requests.request import Request as Request
from cells.requests.request import typed_answer as typed_answer
from cells.requests.store import Requests as Requests

if TYPE_CHECKING:
    from cells.requests.diffs import diff_of as diff_of
    from cells.requests.holding import held as held
    from cells.requests.holding import send_to_holder as send_to_holder
    from cells.requests.holding import too_late as too_late
    from cells.requests.presence import console_open as console_open
    from cells.requests.presence import is_console_open as is_console_open
    from cells.requests.wording import command_request as command_request
    from cells.requests.wording import decided_words as decided_words
    from cells.requests.wording import edit_request as edit_request
    from cells.requests.wording import plan_request as plan_request
    from cells.requests.wording import question_request as question_request
    from cells.requests.wording import tool_request as tool_request
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "diffs": "diff_of",
            "holding": "held send_to_holder too_late",
            "presence": "console_open is_console_open",
            "wording": "command_request decided_words edit_request plan_request question_request tool_request",
        },
    )
