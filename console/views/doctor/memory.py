"""The memory store, and the projects' own notes."""

from cells.agent import CONTEXT_BYTES
from cells.home import Home, Refusal, abbreviate, load_settings, plural
from cells.nachos import Memory, RankerSettings, nodecode_uses, nodecode_would_drop, require_fts5
from console.views.doctor.findings import Finding, Findings
from console.views.memory.notes import open_sources


def check(home: Home) -> Findings:
    memory = Memory(home)
    shelf = memory.shelf()
    yield Finding("ok", plural(len(shelf.entries), "entry", "entries"))
    for text in memory.outgrown(CONTEXT_BYTES, shelf):
        yield Finding("warn", text, "Prefetch and recall still find the rest. Merge or delete old entries.")
    if nodecode_uses(home):
        yield from _nodecode(memory)
    yield from _notes(home)
    if load_settings(home, RankerSettings).ranker == "bm25":
        require_fts5()


def _nodecode(memory: Memory) -> Findings:
    risks = nodecode_would_drop(memory.shelf().document)
    if risks:
        text = f"Nodecode's next write would drop text in {plural(len(risks), 'place')}"
        yield Finding("warn", text, "The Memory pane marks each with ! and says why.")
    dropped = memory.dropped()
    if dropped:
        text = f"Nodecode has dropped text in {plural(len(dropped), 'place')}"
        yield Finding("warn", text, "The Memory pane lists each, and r restores it.")


def _notes(home: Home) -> Findings:
    sources = open_sources(home).all()
    if sources:
        shared = sum(source.shared for source in sources)
        yield Finding("ok", f"{plural(len(sources), 'source')} of notes, {shared} shared")
    for source in sources:
        outgrown = source.outgrown()
        if outgrown:
            yield Finding("warn", f"in {abbreviate(source.path)}, {outgrown}", "Shorten it to a line a note.")
        for document in source.read().values():
            if isinstance(document, Refusal):
                yield Finding("warn", str(document), "Until then it is neither listed nor shared.")
