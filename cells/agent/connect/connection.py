"""One client's connection to one home."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from cells.agent.clients import CLIENTS, client_named
from cells.agent.clients.client import RESTART
from cells.agent.connect.receipts import Receipt, Receipts, Target
from cells.agent.connect.rewriting import Edit, FileChange, is_empty, plan, rewrite
from cells.agent.preallowed import note_preallowed
from cells.agent.setup import ClientFile, Commands, Problem
from cells.agent.setup.settings_file import THE_FILE
from cells.agent.tool_names import DELX_HOME_TOOLS, LOCAL_TOOLS
from cells.home import BadInput, Home, Refusal
from cells.home.disk import read_bytes


class Connection:
    """A client's settings for the user or, with `project`, for that folder.

    Some clients run a project's hooks as well as the user's. There, a project has hooks of its own only
    while the user has none, so that each event reaches us once.
    """

    def __init__(self, home: Home, client: str, project: Path | None = None):
        if client not in CLIENTS:
            raise BadInput(f"{client} is no client of ours: choose one of {', '.join(CLIENTS)}")
        self.home = home
        self.client = client
        self.project = project
        self.adapter = client_named(client)
        self._target = Target(client, project)
        self._receipts = Receipts(home)

    def connect(self, *, dry_run: bool = False) -> list[FileChange]:
        """Add our entries, or bring them up to date. Gives the files that change."""
        receipt = self._receipt()
        edits = [*self._connecting_edits(self._files, receipt), *self._edits_of_projects(user_has_hooks=True)]
        if dry_run:
            return plan(edits)
        note_preallowed(self.home)
        is_new = not self._receipts.get(self._target)
        self._receipts.put(self._target, receipt)  # first, so that a kill leaves nothing unaccounted for
        try:
            changes = rewrite(self.home, edits)
        except Refusal:
            if is_new:
                self._receipts.remove(self._target)
            raise
        self._receipts.remove_unconfirmed(self._target)
        return changes

    def disconnect(self, *, dry_run: bool = False) -> list[FileChange]:
        """Remove our entries and nothing else. Gives the files that change."""
        receipt = self._receipt()
        edits = [_removing(file, receipt) for file in self._files]
        edits += self._edits_of_projects(user_has_hooks=False)
        if dry_run:
            return plan(edits)
        changes = rewrite(self.home, edits)
        self._receipts.remove(self._target)
        self._receipts.remove_unconfirmed(self._target)
        return changes

    def steps_after(self, changes: list[FileChange]) -> list[str]:
        """What the user must do, now that `connect` has made these changes."""
        steps = [self.adapter.afterwards]
        files = {file.path: file for file in self._files}
        has_replaced_ours = any(
            files[change.path].holds_us(change.before) for change in changes if change.path in files
        )
        if has_replaced_ours and self.adapter.to_restart != RESTART:
            steps.append(f"It keeps our earlier server even when it is restarted. {self.adapter.to_restart}")
        return steps

    def exists(self) -> bool:
        """Whether the client's own files show a connection to this home, however old."""
        quoted_home = json.dumps(str(self.home.root), ensure_ascii=False).encode(errors="replace")
        for file in self._files:
            data = _read(file)
            if quoted_home in data and file.holds_us(data):
                return True
        return False

    def is_current(self) -> bool:
        """Whether `connect` would change nothing, but for allowing or withdrawing the Delx tools."""
        receipt = self._receipt()
        for tools in (LOCAL_TOOLS, (*LOCAL_TOOLS, *DELX_HOME_TOOLS)):
            files = self._files_for(replace(self._commands, allowed_tools=tools))
            if not plan(self._connecting_edits(files, receipt)):
                return True
        return False

    def problems(self) -> list[Problem]:
        """The client's own settings that keep us from working, in the project or else the current folder."""
        install = self.adapter.part("install")
        if not hasattr(install, "problems"):
            return []
        try:
            return list(install.problems(self.project or Path.cwd()))
        except Refusal as refusal:
            return [Problem(str(refusal), "Mend that file: it may turn our hooks or tools off.")]

    @cached_property
    def _commands(self) -> Commands:
        return Commands.of(self.home, self.client)

    @cached_property
    def _files(self) -> list[ClientFile]:
        return self._files_for(self._commands)

    def _files_for(self, commands: Commands) -> list[ClientFile]:
        files: list[ClientFile] = self.adapter.part("install").settings(commands, self.project)
        return files

    def _receipt(self) -> Receipt:
        """What is the user's in each file: what was there when we first came."""
        stored = self._receipts.get(self._target)
        receipt: Receipt = {}
        for file in self._files:
            path = str(file.path)
            data = read_bytes(file.path)
            if data is None:
                receipt[path] = []
            elif path in stored:
                receipt[path] = stored[path]
            elif file.holds_us(data):
                receipt[path] = _inventory_without_us(file, data)
            else:
                receipt[path] = file.inventory(data)
        return receipt

    def _connecting_edits(self, files: list[ClientFile], receipt: Receipt) -> list[Edit]:
        covered = [file.path for file in self._covered_by_user()]
        edits = []
        for file in files:
            if file.path in covered:
                edits.append(_removing(file, receipt))
            else:
                edits.append(_adding(file, receipt))
        return edits

    def _covered_by_user(self) -> list[ClientFile]:
        """This project's files whose hooks the user's connection already runs."""
        user = Connection(self.home, self.client)
        doubling = self._doubling(user)
        with suppress(Refusal):
            if doubling and user.exists() and user._has_hooks():
                return doubling
        return []

    def _edits_of_projects(self, *, user_has_hooks: bool) -> list[Edit]:
        """For the user's connection: take the hooks out of each connected project, or give them back."""
        if self.project is not None:
            return []
        edits = []
        for client, folder in self._receipts.targets():
            if client != self.client or folder is None:
                continue
            project = Connection(self.home, client, folder)
            with suppress(Refusal):  # a damaged project does not stop the user; `doctor` names it
                if not project.exists():
                    continue
                receipt = project._receipt()
                for file in project._doubling(self):
                    if user_has_hooks:
                        edits.append(_removing(file, receipt))
                    else:
                        edits.append(_adding(file, receipt))
        return edits

    def _doubling(self, user: "Connection") -> list[ClientFile]:
        """The files that would run beside the user's. A project at `~` has none: its files are the user's."""
        users_paths = [file.path.resolve() for file in user._files]
        return [file for file in self._files if file.runs_twice and file.path.resolve() not in users_paths]

    def _has_hooks(self) -> bool:
        return any(file.holds_us(_read(file)) for file in self._files if file.runs_twice)


def _adding(file: ClientFile, receipt: Receipt) -> Edit:
    return Edit(file.path, partial(file.connected, theirs=receipt[str(file.path)]))


def _removing(file: ClientFile, receipt: Receipt) -> Edit:
    theirs = receipt[str(file.path)]
    return Edit(file.path, partial(file.disconnected, theirs=theirs), removes_if_empty=THE_FILE not in theirs)


def _inventory_without_us(file: ClientFile, data: bytes) -> list[str]:
    """For entries of ours that have no receipt, as 0.1.0's: all that `connect` could have added is ours."""
    remainder = file.disconnected(data, ())
    if is_empty(remainder):
        return []
    return file.inventory(remainder)


def _read(file: ClientFile) -> bytes:
    return read_bytes(file.path) or b""
