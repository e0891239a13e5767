MANUAL = """\
The escalation governor: trips a session that is measurably stuck. There is nothing to call.

It counts tool errors in a row, provider errors, the same call with the same result, the same few
calls going round, and model rounds without a success. A search that finds nothing, a call that the
user stopped and deliberate waiting are no errors. A new prompt starts the counts again.

On a trip the agent gets a packet: the reason, the goal, each attempt and how it ended, and the way
out, which is to hand the work over or to report the blocker. The operator gets one notice. A success
that is not part of the loop clears the trip. Each trip and recovery is a line in the report."""
