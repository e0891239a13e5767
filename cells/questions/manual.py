MANUAL = """\
Deferred questions: ask the operator, and keep working.

A question stands in the ledger until it is answered, cancelled or expired. Nothing blocks and
nothing needs polling: the answer reaches the session that asked, once, in a block headed
[deferred answers: N]. So does word of an expiry or a cancellation, and a note from the operator.

A question has at most 1,200 characters, and each option 150. Free text is allowed unless the asker
turns it off. An expiry is +90m, +7d, +1h 30m or an ISO time (local, unless it has a zone).

Asking again is safe. The same key from the same session is one question, and so are the same words
and options on the same day; if it has been answered, asking returns the answer.

The first answer wins. A whole number picks that option, and so do an option's words; anything else
is text, of at most 3,500 characters. Questions and answers are stored unencrypted.

An answer or note marked unconfirmed did not come through the operator's own celldeck. It may be
theirs, but any agent could have written it: ask again before acting on it in a way that matters."""
