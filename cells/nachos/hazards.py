"""What Nodecode's next write would drop, because its reader is simpler than real files."""

from cells.nachos.document import Markdown
from cells.nachos.entries import Block, Entry


def nodecode_would_drop(document: Markdown) -> dict[Block, str]:
    """The blocks at risk, each with the reason."""
    risks: dict[Block, str] = {
        block: "Nodecode's next write would drop this: it keeps no text outside entries."
        for block in document.blocks
        if type(block) is Block and block.loose_text
    }
    entries = document.entries
    for entry in [entry for entry in entries if entry.has_fenced_heading]:
        risks[entry] = (
            "Nodecode's next write would cut this entry at the # line in its code fence. "
            "Saving it here indents the fence, which prevents that."
        )
    behind_a_bom = document.blocks[1:2] if document.bom and not document.blocks[0].raw else ()
    tabbed = (
        [block for block in document.blocks if block.raw.startswith((b"#\t", b"##\t"))]
        if b"#\t" in document.data
        else ()
    )
    for block in (*behind_a_bom, *tabbed):
        risks.setdefault(
            block, "Nodecode may not take this for a heading, because of a tab or a BOM, and so lose it."
        )
    winners: dict[str, Entry] = {entry.nodecode_key: entry for entry in entries}
    for entry in entries if len(winners) < len(entries) else ():
        if (winner := winners[entry.nodecode_key]) is not entry:
            risks[entry] = (
                f"Nodecode's next write would drop this: its key there, {entry.nodecode_key}, "
                f"is also that of the later entry {winner.title!r}."
            )
    return risks
