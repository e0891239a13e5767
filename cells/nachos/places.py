"""Where a file of entries really is, and so where copies of its text may be kept."""

import os
from pathlib import Path
from typing import NamedTuple

from cells.home import DamagedFile, Home
from cells.home.folders import is_in_home
from cells.home.text import digest

DEFAULT_STORE = "nachos/memory.md"
SHARES_FILE = "shared-notes.json"  # in the private folder
PRIVATE_INDEXES = "indexes"


class Place(NamedTuple):
    """Any agent can read the home, so nothing of a file that is outside it is ever copied into it."""

    path: Path  # the file itself, with no link of the home on the way
    is_in_home: bool
    named: Path | None = None  # for the store: its path as the settings give it

    def history_folders(self, home: Home) -> list[Path]:
        """Where its history lasts, where it waits until our first write, and any that 0.1.0 used instead."""
        former: list[Path] = []
        if self.named:
            name = "default" if self.named == home.root / DEFAULT_STORE else digest(str(self.named))
            former = [home.own("history", name), home.cache / "history" / name]
        if self.is_in_home:
            return former
        name = f"outside-{digest(str(self.path))}"
        return [home.private("history", name), home.private("history", "unwritten", name), *former]


def place_of_store(home: Home, named: Path) -> Place:
    """Follow the links to the store. One in the home, which any agent could have made, must end at a `.md` file."""
    real = Path(os.path.realpath(named))
    if is_in_home(named, home):
        unlinked = os.path.normpath(str(named).replace(str(home.root), home.real_root, 1))
        if str(real) != unlinked and not is_markdown_file(real):
            raise DamagedFile(f"{named} is a link, but not to a .md file that exists: mend it or remove it")
    return Place(real, is_in_home(real, home), named)


def is_markdown_file(real: Path) -> bool:
    return real.suffix.lower() == ".md" and os.path.isfile(real)
