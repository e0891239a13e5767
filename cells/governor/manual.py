MANUAL = """\
The escalation governor: trips a session that is measurably stuck. There is nothing to call.

It counts rounds in which every tool call failed, provider errors, the same call with the same result,
the same few calls going round, one failing test or compiler message that outlasts edit after edit,
and model rounds without a success. A search that finds nothing, a call that the user stopped and
polling a job that is alive are no errors. A new prompt starts the counts again.

On a trip the agent gets a packet: the reason, the goal, each attempt and how it ended, and the way
out, which is to hand the work over or to report the blocker. The operator gets one notice. A success
that is not part of the loop ends the trip. Each trip, and how it ended, is a line in the report."""
