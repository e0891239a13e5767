from collections.abc import Collection
from pathlib import Path

from console.panes.base import Pane
from console.widgets.rows import RowList
from console.workspace import Workspace


class MemoryPane(Pane[bool]):
    NAME = "memory"
    TITLE = "Memory"
    ABOUT = ""

    def __init__(self, workspace: Workspace, hotkey: str):
        super().__init__(workspace, hotkey)
        self.rows: RowList[str] = RowList(lambda row, width: ())

    def sources(self) -> Collection[Path]:
        return ()

    def load(self) -> bool:
        return True

    def show(self, snapshot: bool, previous: bool | None) -> None:
        self.set_empty(True)
        self.detail.show("This pane is not built yet.")
