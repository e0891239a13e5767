MANUAL = """\
Nachos: durable memory in one Markdown file that the operator reads and edits too.

An entry has a title, a category and a body, whose first line is its summary. An agent gets the
manifest, one line an entry, and the bodies that best match each prompt, marked ► there. Any other
entry is recalled by its title, or found by some text in it.

Putting a title that exists replaces that entry, and the old version stays in the history. Titles
are the same when they differ only in case, accent composition, spacing or sentence punctuation.
A body may hold ### headings and closed code fences, but no # or ## heading outside a fence.

A category project/NAME reaches only the sessions of that project, and is where their new entries
go unless they name another. Every other category reaches all sessions. Keep secrets out.

The notes that a project already has, such as CLAUDE.md, are its sources. Those that the operator has
shared are inlined and recalled too, for the clients that do not load them, but only the operator edits them."""
