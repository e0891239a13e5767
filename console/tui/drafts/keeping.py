"""Ties an open draft to its copy in the private folder."""

from dataclasses import replace

from textual.app import App

from cells.home import Refusal
from console.tui.work import in_worker
from console.views.drafts import KeptDraft
from console.views.workspace import Workspace


class Keeping:
    def __init__(self, app: App[object], workspace: Workspace, blank: KeptDraft):
        self.name = blank.name
        self.earlier = workspace.drafts.known.get(blank.name)
        self._app = app
        self._workspace = workspace
        self._blank = blank
        self._has_complained = False

    def keep(self, values: dict[str, str], opened_with: dict[str, str]) -> None:
        now = self._workspace.home.clock()
        self._workspace.drafts.keep(replace(self._blank, values=values, opened_with=opened_with, at=now))
        self._flush()

    def drop(self) -> None:
        self._workspace.drafts.drop(self.name)
        self._flush()

    def _flush(self) -> None:
        in_worker(self._app, self._workspace.drafts.flush, refused=self._complain)

    def _complain(self, refusal: Refusal) -> None:
        if not self._has_complained:
            self._has_complained = True
            self._app.notify(f"This draft will not survive a restart: {refusal}", severity="warning")
