"""A hook that waits for the operator's decision on a request."""

import time
from collections.abc import Callable

from cells.agent.activity import Activity
from cells.home.processes import exists
from cells.requests import Decision, Request, held, is_console_open

IN_ITS_TERMINAL = "its client now shows this dialog in its own terminal, and takes no answer from outside"


def left_to_its_terminal(request: Request) -> Request:
    return request._replace(why_not=IN_ITS_TERMINAL)


def hold_request(
    activity: Activity,
    request: Request,
    pass_on: Callable[[Decision], None],
    is_wanted: Callable[[Request], bool],
    seconds: float | None,
    afterwards: Callable[[Request], Request] | None = None,
) -> None:
    """With `seconds`, our waiting hides the client's dialog: wait that long at most, and only for a console.

    The request then stays listed, as `afterwards` words it.
    """
    home, agent = activity.home, activity.current()
    if agent.headless:
        return
    request = activity.named(request)
    deadline = None if seconds is None else time.monotonic() + seconds

    def is_out_of_time() -> bool:
        return deadline is not None and (time.monotonic() > deadline or not is_console_open(home))

    def keeps_waiting() -> bool:
        is_alive = not agent.pid or exists(agent.pid)
        return is_alive and is_wanted(request) and not is_out_of_time()

    with held(home, request) as hold:
        activity.announce(request)
        if hold.wait(pass_on, keeps_waiting) or not hold.is_open():
            return
        if is_out_of_time():
            released = request._replace(route=request.route | {"released": home.clock()})
            hold.leave_listed((afterwards or left_to_its_terminal)(released))
        else:
            activity.answered_elsewhere(request)
