"""Keeps the detail near a short list, and in sight above a draft about it."""

import math

from console.tui.panes.pane import Pane
from console.views.questions.view import QuestionsView

# The list grows by this many lines at a time, so that few arrivals move the choices under the mouse.
ROWS_STEP = 6
# A lower pane has no room for both the detail and a draft.
LEAST_HEIGHT_FOR_BOTH = 14


class QuestionsPane(Pane[QuestionsView]):
    VIEW = QuestionsView

    _list_lines = ROWS_STEP
    _laid_out_for = ""

    def redraw(self) -> None:
        selected = self.view.selected_name()
        self._fit_list(selected)
        has_room = self.size.height >= LEAST_HEIGHT_FOR_BOTH
        is_beside = self.editor is not None and selected == self.keys.covered_row and has_room
        self.set_class(is_beside, "beside")
        self.parts.detail_lines = self._detail_lines(is_beside)
        super().redraw()

    def _fit_list(self, selected: str) -> None:
        """The list gives lines back only when the detail is replaced anyway."""
        needed = math.ceil(len(self.view.rows.keys) / ROWS_STEP) * ROWS_STEP
        needed = max(min(needed, self.size.height // 2), ROWS_STEP)
        if selected != self._laid_out_for:
            self._laid_out_for, self._list_lines = selected, needed
        elif needed > self._list_lines:
            self._list_lines = needed
        self.parts.rows.styles.max_height = self._list_lines

    def _detail_lines(self, is_beside: bool) -> int:
        """A long detail may push the list back to a quarter of the pane."""
        height = self.size.height
        if is_beside:
            return height // 2
        return max(height * 3 // 4, height - self._list_lines, 4)


PANE = QuestionsPane
