"""Which sources the operator has offered to a project's other clients, and what one agent gets of them."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path

from cells.home import Home
from cells.home.agents import AgentRecord
from cells.home.documents import Members, private_document
from cells.home.projects import parents_of, project_names
from cells.home.records import revive
from cells.home.repositories import find_repository
from cells.nachos.finding import folders_of, in_main_checkout, loaded_files, markdown_files
from cells.nachos.keys import fold
from cells.nachos.places import SHARES_FILE


@dataclass(frozen=True)
class Share:
    path: str  # a file or a folder, with no link on the way
    root: str  # of the project that it is offered to
    client: str = ""  # whose notes they are

    def is_intact(self) -> bool:
        """An agent may since have put a link there, to a file that the operator never chose."""
        return os.path.realpath(self.path) == self.path and os.path.exists(self.path)

    def files(self) -> list[str]:
        if not os.path.isdir(self.path):
            return [self.path]
        # A link in the folder that leads out of it was not part of the choice.
        return [file for file in markdown_files(self.path) if file.startswith(f"{self.path}/")]


class Shares:
    """The choices are in the private folder, so that no agent can make one."""

    def __init__(self, home: Home):
        self.file = private_document(home, SHARES_FILE)

    def all(self) -> list[Share]:
        return [revive(Share, row, self.file.path) for row in _rows(self.file.load())]

    def add(self, share: Share) -> None:
        def change(members: Members) -> None:
            if asdict(share) not in _rows(members):
                members["shared"] = [*_rows(members), asdict(share)]

        self.file.edit(change)

    def remove(self, path: str, root: str) -> None:
        def change(members: Members) -> None:
            members["shared"] = [
                row for row in _rows(members) if (row.get("path"), row.get("root")) != (path, root)
            ]

        self.file.edit(change)


def files_for(agent: AgentRecord, shares: list[Share]) -> list[str]:
    """The shared files of the agent's project, and of any that holds it, less those its client loads itself."""
    if not agent.folder:
        return []
    folder = Path(os.path.realpath(agent.folder))
    repositories = find_repository(folder).lineage()
    roots = {str(repository.root) for repository in repositories}
    offered = [share for share in shares if share.root in roots and share.is_intact()]
    if not offered:
        return []
    outermost = repositories[-1]
    own = {
        str(in_main_checkout(loaded.path, outermost))
        for step in folders_of(folder, outermost)
        for loaded in loaded_files(step, agent.notes, outermost.checkout)
    }
    of_others = [share for share in offered if share.client != agent.client or not os.path.isdir(share.path)]
    files = [path for share in of_others for path in share.files()]
    own_names = tuple(f"/{name}" for name in agent.notes)
    return [path for path in dict.fromkeys(files) if path not in own and not path.endswith(own_names)]


def files_of_project(home: Home, project: str | None) -> list[str]:
    """The shared files of the project with that name, and of any that holds it. With None, of all."""
    shares = [share for share in Shares(home).all() if share.is_intact()]
    if project is not None:
        names = project_names(home, {Path(share.root) for share in shares})
        wanted = {fold(name) for name in (project, *parents_of(home, project))}
        shares = [share for share in shares if fold(names[Path(share.root)]) in wanted]
    return list(dict.fromkeys(path for share in shares for path in share.files()))


def _rows(members: Members) -> list[Members]:
    rows = members.get("shared")
    if not isinstance(rows, list):
        return []
    return [row for row in rows if isinstance(row, dict)]
