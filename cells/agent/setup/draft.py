"""A settings file while it is being edited, whichever format it has."""

from pathlib import Path
from typing import Any, Protocol

from cells.home import jsonc
from cells.home.jsonc import Address

MISSING = object()


class Format(Protocol):
    """A module that changes one value of a file and keeps the user's other bytes."""

    def parse(self, data: bytes, path: Path) -> dict[str, Any]: ...
    def set_value(self, data: bytes, address: Address, value: Any, path: Path) -> bytes: ...
    def remove_value(self, data: bytes, address: Address, path: Path) -> bytes: ...


class Draft:
    def __init__(self, data: bytes, path: Path):
        self._path = path
        self._format = _format_of(path)
        self._take(data)

    def get(self, address: Address) -> Any:
        """The value under these member names, or `MISSING`."""
        value: Any = self._members
        for name in address:
            if not isinstance(value, dict) or name not in value:
                return MISSING
            value = value[name]
        return value

    def items(self, address: Address) -> list[Any]:
        value = self.get(address)
        if isinstance(value, list):
            return value
        return []

    def names(self, address: Address) -> list[str]:
        value = self.get(address)
        if isinstance(value, dict):
            return list(value)
        return []

    def merge(self, address: Address, value: Any) -> None:
        """Set a value. An object that is there keeps the members that `value` does not name."""
        present = self.get(address)
        if isinstance(present, dict) and isinstance(value, dict):
            for name, member in value.items():
                self.merge((*address, name), member)
        elif present != value:
            self._take(self._format.set_value(self.data, address, value, self._path))

    def append(self, address: Address, value: Any) -> None:
        past_the_end = (*address, len(self.items(address)))
        self._take(self._format.set_value(self.data, past_the_end, value, self._path))

    def remove(self, address: Address) -> None:
        self._take(self._format.remove_value(self.data, address, self._path))

    def _take(self, data: bytes) -> None:
        self.data = data
        self._members = self._format.parse(data, self._path)


def _format_of(path: Path) -> Format:
    # Each parser is imported only for a client that needs it.
    if path.suffix == ".toml":
        from cells.agent.setup import toml_edits

        return toml_edits
    if path.suffix in (".yaml", ".yml"):
        from cells.agent.setup import yaml_edits

        return yaml_edits
    return jsonc
