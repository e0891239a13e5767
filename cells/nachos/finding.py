"""Finding the notes files that a client loads in a folder, through their links and imports."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cells.home import Refusal
from cells.home.disk import MEGABYTE, read_bytes
from cells.home.repositories import Repository
from cells.nachos.places import is_markdown_file

IMPORT_DEPTH = 5
WITHOUT_IMPORTS = "AGENTS.md"  # in this format, an @ is plain text


class Loaded(NamedTuple):
    path: Path  # the real file
    through: str  # the name that the client looked for


def folders_of(folder: Path, repository: Repository) -> list[Path]:
    """Where a client that works in `folder` looks: from the top of the checkout down to there."""
    way_up = [folder, *folder.parents]
    return [step for step in reversed(way_up) if step.is_relative_to(repository.checkout)]


def loaded_files(folder: Path, names: Iterable[str], checkout: Path) -> Iterator[Loaded]:
    """The files with these names in one folder, each followed by what it imports."""
    for name in names:
        if not os.path.lexists(f"{folder}/{name}"):
            continue
        real = Path(os.path.realpath(folder / name))
        # A link may lead to another notes file of the project, such as .cursorrules, but to no secret outside.
        if not is_markdown_file(real) and not (real.is_relative_to(checkout) and os.path.isfile(real)):
            continue
        files = [real]
        if name != WITHOUT_IMPORTS:
            files = _with_imports(real)
        yield from (Loaded(path, name) for path in files)


def in_main_checkout(path: Path, repository: Repository) -> Path:
    """A worktree's copy of a file stands for the one in the main checkout, if that has it."""
    if repository.checkout == repository.root or not path.is_relative_to(repository.checkout):
        return path
    original = repository.root / path.relative_to(repository.checkout)
    if os.path.realpath(original) == str(original) and os.path.isfile(original):
        return original
    return path


def markdown_files(folder: str) -> list[str]:
    """The `.md` files in a folder and below it, by name. A link counts as the file that it leads to."""
    found: list[str] = []
    with suppress(OSError), os.scandir(folder) as children:
        for child in sorted(children, key=lambda child: child.name):
            if child.name.startswith(".") or not child.name.isprintable():
                continue
            if child.is_dir(follow_symlinks=False):
                found += markdown_files(child.path)
            elif child.is_symlink():
                real = Path(os.path.realpath(child.path))
                if is_markdown_file(real):
                    found.append(str(real))
            elif child.name.endswith(".md") and child.is_file():
                found.append(child.path)
    return list(dict.fromkeys(found))


def _with_imports(path: Path) -> list[Path]:
    found = [path]
    newest = [path]
    for _ in range(IMPORT_DEPTH):
        imported = dict.fromkeys(target for file in newest for target in _imports(file))
        newest = [target for target in imported if target not in found]
        found += newest
    return found


def _imports(path: Path) -> Iterator[Path]:
    """The Markdown files that it names as @path, outside code."""
    try:
        data = read_bytes(path, MEGABYTE) or b""
    except Refusal:
        return
    if b"@" not in data:
        return
    text = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", data.decode("utf-8-sig", "replace"))
    for written in re.findall(r"(?<!\S)@((?:\\ |[^\s\0]){1,500}?\.md)(?![\w/])", text):
        target = Path(os.path.realpath(path.parent / os.path.expanduser(written.replace("\\ ", " "))))
        if is_markdown_file(target):
            yield target
