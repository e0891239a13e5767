"""The notes that people already have, in the projects where agents have worked."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from cells.home import BadInput, Home, NotFound, abbreviate
from cells.home.agents import AgentRecord, AgentRecords
from cells.home.authority import require_operator
from cells.home.projects import project_names
from cells.home.repositories import Repository, find_repository
from cells.nachos.entries import Entry
from cells.nachos.finding import folders_of, in_main_checkout, loaded_files, markdown_files
from cells.nachos.keys import fold
from cells.nachos.notes_file import NotesFile
from cells.nachos.sharing import Share, Shares
from cells.nachos.source import Source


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
        self._seen_in: dict[str, set[str]] = {}
        self._places = {self._shares.file.path}
        self._workplaces: set[tuple[str, str]] = set()

    def all(self) -> list[Source]:
        """By project. A file that has two names, or is imported twice, is listed once."""
        shares = [share for share in self._shares.all() if share.is_intact()]
        clients: dict[tuple[str, str], str] = {}
        looked_at = {self._shares.file.path, *(Path(share.path) for share in shares)}
        for candidate in (*self._candidates(looked_at), *shares):
            clients.setdefault((candidate.root, candidate.path), candidate.client)
        names = project_names(self._home, {Path(root) for root, _ in clients})
        shared = {(share.root, share.path) for share in shares}
        sources = []
        for (root, path), client in clients.items():
            is_folder = os.path.isdir(path)
            files = self._files_in(path) if is_folder else (self._file(path),)
            if files:
                project = names[Path(root)]
                sources.append(
                    Source(Path(path), Path(root), project, client, (root, path) in shared, is_folder, files)
                )
        folders = {os.path.dirname(path) for paths in self._seen_in.values() for path in paths}
        self._places = looked_at.union(map(Path, folders))
        return sorted(sources, key=lambda source: (source.project.casefold(), source.is_folder, source.name))

    def places(self) -> set[Path]:
        """What to watch for a change in `all`, as far as its last call knew: also files that are not there yet."""
        return self._places

    @property
    def agents_path(self) -> Path:
        """Changes at each event of any agent. Then ask `has_new_workplace`, which costs far less than `all`."""
        return self._agents.path

    def has_new_workplace(self) -> bool:
        return any(
            agent.folder and _workplace(agent) not in self._workplaces for agent in self._agents.live()
        )

    def file(self, path: str | os.PathLike[str]) -> NotesFile:
        """One file of a source. In a folder, it may be one that was deleted, for the sake of its history."""
        real = _real(path)
        for source in self.all():
            is_inside = source.is_folder and real.suffix == ".md" and real.is_relative_to(source.path)
            if is_inside or real in [file.path for file in source.files]:
                return self._file(str(real))
        raise NotFound(f"{abbreviate(real)} is not a notes file: `celldeck nachos sources` lists them")

    def search(self, text: str, project: str | None, most: int) -> list[tuple[NotesFile, Entry]]:
        """The first entries that hold the text, in any letter case. With no `project`, those of all."""
        wanted = fold(text.strip())
        found: dict[Entry, NotesFile] = {}
        for source in self.all():
            if len(found) < most and (project is None or fold(project) == fold(source.project)):
                found.update((entry, file) for file, entry in source.entries() if wanted in entry.folded)
        return [(file, entry) for entry, file in found.items()][:most]

    def share(self, path: str | os.PathLike[str]) -> list[Source]:
        """Offer a source to its project's other clients. Gives it, once for each project that has it."""
        return [self.set_shared(source, True) for source in self._at(path)]

    def unshare(self, path: str | os.PathLike[str]) -> list[Source]:
        return [self.set_shared(source, False) for source in self._at(path)]

    def set_shared(self, source: Source, shared: bool) -> Source:
        if shared:
            require_operator(self._home)
            self._shares.add(Share(str(source.path), str(source.root), source.client))
        else:
            self._shares.remove(str(source.path), str(source.root))
        return source._replace(shared=shared)

    def _at(self, path: str | os.PathLike[str]) -> list[Source]:
        real = _real(path)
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

    def _candidates(self, looked_at: set[Path]) -> Iterator[Share]:
        """Each source as it would be shared, perhaps more than once. Adds to `looked_at` where any could be."""
        agents = [agent for agent in self._agents.all() if agent.folder]
        self._workplaces = set(map(_workplace, agents))
        clients = dict(self._clients)
        for agent in agents:
            for name in agent.notes:
                clients.setdefault(name, agent.client)
        repositories = _repositories(agents)
        for folder, repository in repositories.items():
            for step in folders_of(_real(folder), repository):
                looked_at.update(step / name for name in clients)
                for loaded in loaded_files(step, clients, repository.checkout):
                    path = in_main_checkout(loaded.path, repository)
                    looked_at.add(path)
                    yield Share(
                        str(path), str(repository.root), clients.get(path.name, clients[loaded.through])
                    )
        kept_by = {_workplace(agent): agent.client for agent in agents if agent.notes_folder}
        for (folder, notes_folder), client in kept_by.items():
            path = _real(notes_folder)
            looked_at.add(path)
            if os.path.isdir(path):
                yield Share(str(path), str(repositories[folder].root), client)

    def _files_in(self, folder: str) -> tuple[NotesFile, ...]:
        """A file that has gone since we saw it stays, as an empty one, so that its note can be restored."""
        seen = self._seen_in.setdefault(folder, set())
        present = markdown_files(folder)
        gone = [path for path in seen.difference(present) if not os.path.lexists(path)]
        seen.update(present)
        return tuple(map(self._file, [*present, *sorted(gone)]))

    def _file(self, path: str) -> NotesFile:
        if path not in self._files:
            self._files[path] = NotesFile(self._home, Path(path))
        return self._files[path]


def _repositories(agents: list[AgentRecord]) -> dict[str, Repository]:
    """By working folder. One that has gone, such as a worktree, takes the repository that its project has now."""
    projects = {agent.folder: agent.project for agent in agents}
    repositories = {folder: find_repository(_real(folder)) for folder in projects}
    gone = {folder for folder in projects if not os.path.isdir(folder)}
    by_project = {projects[folder]: repositories[folder] for folder in projects if folder not in gone}
    for folder in gone:
        repositories[folder] = by_project.get(projects[folder], repositories[folder])
    return repositories


def _workplace(agent: AgentRecord) -> tuple[str, str]:
    return agent.folder, agent.notes_folder


def _real(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))
