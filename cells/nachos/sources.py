"""The notes that people already have, in the projects where agents have worked."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cells.home import BadInput, Home, NotFound, Refusal, abbreviate
from cells.home.agents import AgentRecords, require_operator
from cells.home.projects import project_names
from cells.home.repositories import find_repository
from cells.home.text import plural
from cells.nachos.document import Markdown
from cells.nachos.finding import folders_of, in_main_checkout, loaded_files, markdown_files
from cells.nachos.notes_file import NotesFile
from cells.nachos.sharing import Share, Shares

# A folder of notes has an index, of which its client shows the model only the start.
INDEX_NAME = "MEMORY.md"
INDEX_LINES, INDEX_BYTES = 200, 25_000


class Source(NamedTuple):
    """A notes file of a project, or a client's folder of them."""

    path: Path
    root: Path  # the project's
    project: str
    client: str  # the one that reads it by itself
    shared: bool
    is_folder: bool
    files: tuple[NotesFile, ...]

    @property
    def name(self) -> str:
        """Short, and enough within its project."""
        if self.is_folder:
            return f"{self.path.name}/"
        if self.path.is_relative_to(self.root):
            return str(self.path.relative_to(self.root))
        return abbreviate(self.path)

    def read(self) -> dict[NotesFile, Markdown | Refusal]:
        """Each file as it is now, or why it cannot be read."""
        documents: dict[NotesFile, Markdown | Refusal] = {}
        for file in self.files:
            try:
                documents[file] = file.peek()
            except Refusal as refusal:
                documents[file] = refusal
        return documents

    def outgrown(self) -> str:
        """How its index is longer than what the agent is shown; "" if it is not."""
        if not self.is_folder:
            return ""
        index_path = f"{self.path}/{INDEX_NAME}"
        for file in self.files:
            if str(file.path) != index_path:
                continue
            with suppress(Refusal):
                data = file.peek().data.strip()
                lines = data.count(b"\n") + 1
                if lines > INDEX_LINES:
                    return f"{INDEX_NAME} has {plural(lines, 'line')}, and {self.client} sees the first {INDEX_LINES}"
                if len(data) > INDEX_BYTES:
                    return f"{INDEX_NAME} has {len(data):,} bytes, and {self.client} sees the first {INDEX_BYTES:,}"
        return ""


class Sources:
    """Where agents have worked is taken from the private folder alone: the home never chooses a file to read.

    `clients` gives the client for each name of a notes file. Keep this object to read only what has changed.
    """

    def __init__(self, home: Home, clients: Mapping[str, str]):
        self._home = home
        self._clients = clients
        self._agents = AgentRecords(home)
        self._shares = Shares(home)
        self._files: dict[str, NotesFile] = {}
        self._looked_at: set[Path] = set()

    def all(self) -> list[Source]:
        """By project. A file that has two names, or is imported twice, is listed once."""
        shares = [share for share in self._shares.all() if share.is_intact()]
        clients: dict[tuple[str, str], str] = {}
        for candidate in (*self._candidates(), *shares):
            clients.setdefault((candidate.root, candidate.path), candidate.client)
        names = project_names(self._home, {Path(root) for root, _ in clients})
        shared = {(share.root, share.path) for share in shares}
        sources = []
        for (root, path), client in clients.items():
            is_folder = os.path.isdir(path)
            paths = markdown_files(Path(path)) if is_folder else [path]
            files = tuple(map(self._file, paths))
            if files:
                project = names[Path(root)]
                sources.append(
                    Source(Path(path), Path(root), project, client, (root, path) in shared, is_folder, files)
                )
        return sorted(sources, key=lambda source: (source.project.casefold(), source.is_folder, source.name))

    def places(self) -> set[Path]:
        """What to watch for a change in `all`, as far as its last call knew: also files that are not there yet."""
        return {self._shares.file.path, *self._looked_at}

    def share(self, path: str | os.PathLike[str]) -> list[Source]:
        """Offer a source to its project's other clients. Gives it, once for each project that has it."""
        require_operator(self._home)
        sources = self._at(path)
        for source in sources:
            self.set_shared(source, True)
        return sources

    def unshare(self, path: str | os.PathLike[str]) -> list[Source]:
        sources = self._at(path)
        for source in sources:
            self.set_shared(source, False)
        return sources

    def set_shared(self, source: Source, shared: bool) -> None:
        if shared:
            self._shares.add(Share(str(source.path), str(source.root), source.client))
        else:
            self._shares.remove(str(source.path), str(source.root))

    def _at(self, path: str | os.PathLike[str]) -> list[Source]:
        real = Path(os.path.realpath(os.path.expanduser(path)))
        original = in_main_checkout(real, find_repository(real.parent))
        sources = self.all()
        found = [source for source in sources if source.path in (real, original)]
        if found:
            return found
        for source in sources:
            if source.is_folder and real.is_relative_to(source.path):
                raise BadInput(
                    f"that is part of a folder, which is shared whole: name {abbreviate(source.path)}"
                )
        raise NotFound(f"{abbreviate(real)} is not a source: `celldeck nachos sources` lists them")

    def _candidates(self) -> Iterator[Share]:
        """Each source as it would be shared. It may come more than once."""
        clients = dict(self._clients)
        workplaces: dict[str, set[tuple[str, str]]] = {}
        for agent in self._agents.all():
            for name in agent.notes:
                clients.setdefault(name, agent.client)
            if agent.folder:
                workplaces.setdefault(agent.folder, set()).add((agent.notes_folder, agent.client))
        looked_at: set[Path] = set()
        for workplace, notes_folders in workplaces.items():
            folder = Path(os.path.realpath(workplace))
            repository = find_repository(folder)
            root = str(repository.root)
            for step in folders_of(folder, repository):
                looked_at.update(step / name for name in clients)
                for loaded in loaded_files(step, clients, repository.checkout):
                    path = in_main_checkout(loaded.path, repository)
                    looked_at.add(path)
                    yield Share(str(path), root, clients.get(path.name, clients[loaded.through]))
            for notes_folder, client in sorted(notes_folders):
                if notes_folder:
                    path = Path(os.path.realpath(notes_folder))
                    looked_at.add(path)
                    if path.is_dir():
                        yield Share(str(path), root, client)
        self._looked_at = looked_at

    def _file(self, path: str) -> NotesFile:
        if path not in self._files:
            self._files[path] = NotesFile(self._home, Path(path))
        return self._files[path]
