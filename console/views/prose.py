"""An agent's Markdown, made easy to read. Only the marks of headings, bold text and code are taken out."""

import re

from console.views.lines import Line, Span

# A longer text is shown as it was written, which takes no time.
STYLED_CHARS = 100_000
HEADING = re.compile(r"#{1,6} +(?P<words>\S.*)")
INLINE = re.compile(r"`(?P<code>[^`]+)`|(?<![\w/*])\*\*(?P<bold>\w[^*]*)\*\*")


def prose(text: str) -> Line:
    text = text.strip()
    if len(text) > STYLED_CHARS:
        return [Span(text)]
    spans: list[Span] = []
    is_fenced = False
    for line in text.split("\n"):
        heading = HEADING.match(line)
        if line.lstrip().startswith("```"):
            is_fenced = not is_fenced
            spans.append(Span(line, "dim"))
        elif is_fenced:
            spans.append(Span(line, "accent"))
        elif heading:
            spans.append(Span(heading["words"], "strong"))
        else:
            spans += _inline(line)
        spans.append(Span("\n"))
    return spans[:-1]


def _inline(line: str) -> list[Span]:
    spans, position = [], 0
    for match in INLINE.finditer(line):
        spans.append(Span(line[position : match.start()]))
        if match["code"]:
            spans.append(Span(match["code"], "accent"))
        else:
            spans.append(Span(match["bold"], "strong"))
        position = match.end()
    return [*spans, Span(line[position:])]
