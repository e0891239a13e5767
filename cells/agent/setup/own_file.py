"""A file that is wholly ours in a client's folder: a plugin, a hooks file or a policy."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from cells.home import Conflict

MARK = "Written by celldeck connect, which also replaces and removes this file."


@dataclass(frozen=True)
class OwnFile:
    """`text` holds `mark`, usually in a comment. A file without it is a stranger's, and is left alone.

    The methods are those of `SettingsFile`.
    """

    path: Path
    text: str
    mark: str = MARK
    runs_twice: bool = False

    def __post_init__(self) -> None:
        if self.mark not in self.text:
            raise ValueError(f"the text of {self.path.name} lacks its mark")

    def connected(self, data: bytes, theirs: Collection[str]) -> bytes:
        if data.strip() and not self.holds_us(data):
            raise Conflict(f"{self.path} was not written by celldeck: rename or remove it first")
        return self.text.encode()

    def disconnected(self, data: bytes, theirs: Collection[str]) -> bytes:
        if self.holds_us(data):
            return b""
        return data

    def holds_us(self, data: bytes) -> bool:
        return self.mark.encode() in data

    def inventory(self, data: bytes) -> list[str]:
        return []
