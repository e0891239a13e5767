"""What a prompt would get inlined, as it is typed."""

from collections.abc import Iterable

from textual.widget import Widget

from cells.home import Refusal, load_settings
from cells.nachos import Match, Memory, Prefetch, Ranker, RankerSettings
from console.tui.keys import key
from console.tui.screens.dialog import Dialog
from console.tui.widgets.text_box import TextBox
from console.tui.widgets.text_view import TextView
from console.tui.work import in_worker
from console.views.lines import Line, Span, dotted

OTHER_RANKER: dict[Ranker, Ranker] = {"bm25": "tfidf", "tfidf": "bm25"}
RANKER_NAMES = {"bm25": "bm25", "tfidf": "tfidf, as a Nodecode agent sees it"}


class TryPrompt(Dialog):
    BINDINGS = [key("tab,ctrl+r", "try.other_ranker", "Other ranker", "Switch between bm25 and Nodecode's")]

    def __init__(self, memory: Memory):
        super().__init__(dotted("Try a prompt", memory.project or ""))
        self._memory = memory
        self._box = TextBox(multiline=False, enter_submits=True, placeholder="What would you ask an agent?")
        self._results = TextView(classes="detail")
        self._switched = False
        self._ranking = False

    def body(self) -> Iterable[Widget]:
        return self._box, self._results

    def on_mount(self) -> None:
        self.set_focus(self._box)
        self.on_text_area_changed()

    def action_other_ranker(self) -> None:
        self._switched = not self._switched
        self.on_text_area_changed()

    def on_text_area_changed(self) -> None:
        asked = self._box.text, self._switched

        def show(lines: list[Line]) -> None:
            self._ranking = False
            self._results.show(*lines)
            if asked != (self._box.text, self._switched):
                self.on_text_area_changed()

        def refused(refusal: Refusal) -> None:
            show([[Span(str(refusal), "bad")]])

        if not self._ranking:
            self._ranking = True
            self.set_timer(0.5, self._say_indexing)
            in_worker(self, lambda: self._rank(*asked), show, refused)

    def _say_indexing(self) -> None:
        if self._ranking:
            self._results.show([Span("Indexing the memory…", "dim")])

    def _rank(self, prompt: str, switched: bool) -> list[Line]:
        ranker = load_settings(self._memory.home, RankerSettings).ranker
        if switched:
            ranker = OTHER_RANKER[ranker]
        memory = self._memory.with_shared_notes()
        return _lines(memory.rank(prompt, ranker), ranker, memory.settings.prefetch_chars)


def _lines(prefetch: Prefetch, ranker: Ranker, budget: int) -> list[Line]:
    heading = f"{RANKER_NAMES[ranker]} · {len(prefetch.text):,} of {budget:,} characters\n"
    text = prefetch.text or "Nothing would be inlined."
    return [[Span(heading, "dim")], *map(_match_line, prefetch.ranked), [Span(f"\n{text}", "dim")]]


def _match_line(match: Match) -> Line:
    mark, title = Span("  "), Span(match.entry.title)
    if match.inlined:
        mark, title = Span("► ", "good"), Span(match.entry.title, "strong")
    words = Span(f"  {' '.join(match.words)}", "accent")
    return [mark, Span(f"{match.score:6.3f}  ", "dim"), title, words, Span(f"  {match.why}", "dim")]
