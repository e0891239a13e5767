"""Files under secrets/, which Nodecode's exports leave out."""

from pathlib import Path

from cells.home.disk import MEGABYTE, decode, read_bytes
from cells.home.errors import BadConfig
from cells.home.files import StoredFile
from cells.home.jsontext import BOM
from cells.home.location import Home


def read_token(path: Path, *, home: Home | None = None) -> str:
    """The file's first line. With `home`, a link beneath that home is refused."""
    data = read_bytes(path, MEGABYTE, home=home) or b""
    lines = decode(data, path).removeprefix(BOM).strip().splitlines()
    if not lines:
        raise BadConfig(f"the token file {path} is missing or empty")
    return lines[0].strip()


def store_token(home: Home, name: str, token: str, *, replace: bool = True) -> str:
    """Write secrets/NAME, 0600. Gives its path within the home."""

    def change(stored: bytes | None) -> tuple[bytes | None, None]:
        if stored and not replace:
            return None, None
        return f"{token}\n".encode(), None

    StoredFile(home, home.root / "secrets" / name, "secrets").update(change)
    return f"secrets/{name}"
