"""Files under secrets/, which Nodecode's exports leave out."""

from pathlib import Path

from cells.home.disk import MEGABYTE, decode, read_bytes
from cells.home.errors import BadConfig
from cells.home.files import StoredFile
from cells.home.jsontext import BOM
from cells.home.location import Home


def read_token(path: Path) -> str:
    """The file's first line."""
    token = (
        decode(read_bytes(path, MEGABYTE) or b"", path).removeprefix(BOM).strip().partition("\n")[0].strip()
    )
    if not token:
        raise BadConfig(f"the token file {path} is missing or empty")
    return token


def store_token(home: Home, name: str, token: str, *, replace: bool = True) -> str:
    """Write secrets/NAME, 0600. Gives its path within the home."""
    file = StoredFile(home, home.root / "secrets" / name, "secrets")
    file.update(lambda stored: (f"{token}\n".encode() if replace or not stored else None, None))
    return f"secrets/{name}"
