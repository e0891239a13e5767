"""Composes the panes, and tells each when what it shows may have changed."""

import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from textual.screen import Screen

from cells.home import RECHECK_SECONDS, Home, Refusal, changes, fault_log
from cells.questions import Questions
from console.tui.deck.header import Header
from console.tui.deck.screen import Deck
from console.tui.panes.kinds import pane_class
from console.tui.panes.pane import Pane
from console.tui.shell import Shell
from console.tui.work import in_worker
from console.views.collecting import collect_often
from console.views.following import AgentFollower
from console.views.panes import PANES
from console.views.workspace import Workspace

NODECODE_SECONDS = 3


class Celldeck(Shell):
    def __init__(self, home: Home, only: str | None = None, banner: str = ""):
        super().__init__(Workspace(home))
        panes = [
            pane_class(name)(self.workspace, f"f{number}")
            for number, name in enumerate(PANES, 1)
            if only in (None, name)
        ]
        self.deck = Deck(self.workspace, Header(home, banner), panes)
        self._follower = AgentFollower(
            self.workspace,
            lambda path: self.deck.call_later(self._route_agents, path),
            can_answer=only in (None, "questions") and not home.read_only,
        )
        self._ledger = Questions(home).path
        self._stop = threading.Event()
        self._sources: dict[Pane[Any], Collection[Path]] = {}

    def get_default_screen(self) -> Screen[None]:
        return self.deck

    def on_ready(self) -> None:
        self.call_after_refresh(self._go_live)

    def on_unmount(self) -> None:
        self.stop_watching()

    def stop_watching(self) -> None:
        self._stop.set()
        self._follower.stop()

    def _go_live(self) -> None:
        collect_often()
        in_worker(self, self.workspace.drafts.load, self._reopen_drafts)
        threading.Thread(target=self._watch, name="watcher").start()
        threading.Thread(target=self._ask_nodecode, name="nodecode", daemon=True).start()
        if any(pane.view.FOLLOWS_AGENTS for pane in self.deck.panes):
            threading.Thread(target=self._follower.run, name="agents", daemon=True).start()

    def _reopen_drafts(self, _: None) -> None:
        if self.workspace.drafts.known:
            self.run_worker(self.deck.reopen_drafts())

    def _watch(self) -> None:
        while not self._stop.is_set():
            try:
                for changed in changes(self._all_sources, self._stop):
                    self.deck.call_later(self._route, changed)
            except Exception as error:  # noqa: BLE001
                self.notify(f"Watching the home failed, and starts again: {error}", severity="warning")
                self._stop.wait(RECHECK_SECONDS)

    def _ask_nodecode(self) -> None:
        if self.home.nodecode_is_running():  # say so now, however slow its gateway is
            self.deck.call_later(self.deck.header.show_nodecode, "Nodecode live")
        while not self._stop.is_set():
            if self.workspace.ask_nodecode():
                self.deck.call_later(self._route_nodecode)
            self._stop.wait(NODECODE_SECONDS)

    def _all_sources(self) -> set[Path]:
        for pane in self.deck.panes:
            with suppress(Refusal):  # a wrong setting, which the pane shows
                self._sources[pane] = pane.view.sources()
        of_panes = (path for sources in self._sources.values() for path in sources)
        return {self.home.config, fault_log(self.home).path, *of_panes}

    def _route(self, changed: set[Path]) -> None:
        if self.home.config in changed:
            self._reload_all()
            self.reload_settings()
        else:
            for pane in self.deck.panes:
                pane.reload(changed.intersection(self._sources.get(pane, ())))
        if self._ledger in changed:
            self._follower.ledger_changed()
        if fault_log(self.home).path in changed:
            self.deck.header.reload_faults()

    def _route_agents(self, changed: Path) -> None:
        for pane in self.deck.panes:
            if pane.view.FOLLOWS_AGENTS:
                pane.reload([changed])

    def _route_nodecode(self) -> None:
        self.deck.header.show_nodecode(self.workspace.nodecode.status)
        self._reload_all()

    def _reload_all(self) -> None:
        for pane in self.deck.panes:
            pane.reload()
