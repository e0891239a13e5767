"""The Memory pane's rows, details and summary."""

from cells.home import abbreviate, duration, plural
from cells.nachos import Block, Entry, Version, prefetch_key
from console.views.lines import Line, Span, dotted
from console.views.memory.notes import NoteRow, SourceRow
from console.views.memory.snapshot import Row, Snapshot

ROW_CHARS = 200


def row_line(snapshot: Snapshot, row: Row, width: int) -> Line:
    match row:
        case str():
            return [Span(row, "accent", flex=1)]
        case SourceRow():
            return _source_line(row)
        case NoteRow():
            return _entry_line(snapshot, row.entry, width, row.overwritten)
        case Entry():
            return _entry_line(snapshot, row, width, row.slug in snapshot.overwritten)
        case Version():
            return [Span("  "), *_columns(row.title, row.body, width), Span(" !", "warn")]
    text = row.loose_text[:ROW_CHARS] or f"# {row.category}"
    return [Span("  "), Span(text, "dim", flex=1), Span(" !", "warn")]


def entry_detail(snapshot: Snapshot, row: Block | NoteRow, history_key: str) -> list[Line]:
    replaced: Line = [
        Span(f"↺ Another program replaced this entry: {history_key} shows what it was.", "warn")
    ]
    if isinstance(row, NoteRow):
        lines: list[Line] = [[Span(row.entry.title, "strong"), Span(f"  {abbreviate(row.file.path)}", "dim")]]
        if row.overwritten:
            lines.append(replaced)
        return [*lines, [Span(row.entry.body)]]
    warnings: list[Line] = []
    if row in snapshot.risks:
        warnings.append([Span(f"! {snapshot.risks[row]}", "warn")])
    if not isinstance(row, Entry):
        return [*warnings, [Span(row.loose_text)]]
    if row.slug in snapshot.overwritten:
        warnings.append(replaced)
    return [[Span(row.title, "strong")], *warnings, [Span(row.body)]]


def dropped_detail(version: Version, restore_key: str, dismiss_key: str) -> list[Line]:
    warning = f"! Nodecode dropped this. {restore_key} restores it, and {dismiss_key} takes it off the list."
    return [[Span(version.title, "strong")], [Span(warning, "warn")], [Span(version.body)]]


def source_detail(row: SourceRow, share_key: str) -> list[Line]:
    source = row.source
    state, offer = "It is not shared.", f" offers it to the other clients in {source.project}."
    if source.shared:
        state, offer = f"The other clients in {source.project} get what matches a prompt.", " stops that."
    return [
        [Span(abbreviate(source.path), "strong")],
        *([Span(f"! {problem}", "warn")] for problem in row.problems),
        [Span(f"{source.client} loads this by itself. {state}")],
        [Span(share_key, "key"), Span(offer, "dim")],
    ]


def summary_line(snapshot: Snapshot, now: float, history_key: str, manifest_key: str) -> Line:
    spans = []
    if snapshot.dropped:
        spans.append(Span(f" ! {len(snapshot.dropped)} dropped", "warn"))
    if snapshot.overwritten:
        spans.append(Span(f" ↺ {len(snapshot.overwritten)} changed outside ({history_key})", "warn"))
    if snapshot.outgrown:
        count = plural(len(snapshot.outgrown), "manifest")
        spans.append(Span(f" ! {count} outgrown ({manifest_key})", "warn"))
    troubled = [row.source for row in snapshot.notes if row.problems]
    if troubled:
        spans.append(Span(f" ! see {troubled[0].project} · {troubled[0].name}", "warn"))
    last = snapshot.prefetch
    if last:
        text = f" ► {len(last.keys)} inlined for {snapshot.prefetched_for}, {duration(now - last.at)} ago"
        spans.append(Span(text, "dim", flex=1))
    return spans


def _entry_line(snapshot: Snapshot, entry: Entry, width: int, overwritten: bool) -> Line:
    mark = "  "
    if snapshot.prefetch and prefetch_key(entry) in snapshot.prefetch.keys:
        mark = "► "
    spans = [Span(mark, "good"), *_columns(entry.title, entry.summary, width)]
    if overwritten:
        spans.append(Span(" ↺", "warn"))
    if entry in snapshot.risks:
        spans.append(Span(" !", "warn"))
    return spans


def _columns(title: str, summary: str, width: int) -> Line:
    return [Span(title, width=min(width * 2 // 5, 40)), Span(f" {summary[:ROW_CHARS]}", "dim", flex=1)]


def _source_line(row: SourceRow) -> Line:
    source = row.source
    spans = [Span(dotted(source.project, source.name), "accent"), Span(f"  {source.client}", "dim")]
    if source.shared:
        spans.append(Span("  shared", "good"))
    if row.problems:
        spans.append(Span(f"  ! {row.problems[0]}", "warn", flex=1))
    return spans
