"""Listing, defining, confirming and forgetting watches: the verbs that call no server."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from cells.fleet import access
from cells.fleet.settings import FleetSettings
from cells.fleet.store import LOCK, WatchStore
from cells.fleet.watches import Query, Watch, checked, watch_name, with_access
from cells.home import Conflict, Home, NotFound
from cells.home.locks import locked
from cells.home.settings import active_settings


class Register:
    def __init__(self, home: Home):
        self.home = home
        self._stores: dict[Path, WatchStore] = {}

    @property
    def settings(self) -> FleetSettings:
        return active_settings(self.home, FleetSettings)

    @property
    def store(self) -> WatchStore:
        folder = self.home.resolve(self.settings.state_dir)
        if folder not in self._stores:
            self._stores = {folder: WatchStore(self.home, folder)}
        return self._stores[folder]

    def watches(self) -> list[Watch]:
        return self.store.all()

    def watch(self, name: str) -> Watch:
        """A watch whose call is on record."""
        watch = self.store.get(watch_name(name))
        if not watch.tool:
            raise NotFound(f"there is no watch {watch.name}: define it with celldeck fleet add")
        if watch.arguments is None:
            raise Conflict(
                f"only Nodecode's state file knows {watch.name}, and it holds no arguments: give them with "
                f"celldeck fleet add {watch.name} {watch.tool} --arguments '{{}}'"
            )
        return watch

    def token_variables(self) -> list[str]:
        """The variables that the configured server and the confirmed watches read."""
        settings = self.settings
        names = {settings.token_env} - {""}
        for watch in self.watches():
            if watch.trusted:
                names |= access.needed_variables(watch, settings)
        return sorted(names)

    def needed_variables(self, watch: Watch) -> list[str]:
        return sorted(access.needed_variables(watch, self.settings))

    def describe(self, watch: Watch) -> list[tuple[str, str]]:
        """What the watch runs, or sends where, as labelled lines for the operator to confirm."""
        return access.describe(self.home, watch, self.settings)

    def add(self, query: Query, **given: Any) -> Watch:
        """Define or adjust a watch, as the operator. `given` is as for `with_access`."""
        return self.confirm(self.draft(query, **given))

    def draft(self, query: Query, **given: Any) -> Watch:
        """The watch that `add` would store. It inherits no server or token that the operator has not confirmed."""
        self._require_operator()
        known = self.store.get(query.name)
        if known.is_held:
            known = _without_unconfirmed_access(known, given)
        if self.store.seen(known.name) is not None:
            known.check_same_items(query)  # until its baseline, a watch can be corrected freely
        watch = checked(with_access(known.redefined(query), **given))
        if known.seen and known.arguments is not None and _has_moved(known, watch):
            raise Conflict(f"the ids that {watch.name} has seen are another server's: forget it first")
        return replace(watch, added=True, unconfirmed="")

    def draft_server(self, **given: Any) -> Watch:
        """A watch with no name or tool, for asking a server what it offers."""
        watch = with_access(Watch(""), **given)
        if watch.has_own_access:
            self._require_operator()
        return watch

    def confirm(self, shown: Watch) -> Watch:
        """Store the watch as the operator's. It is stored as it was shown, whatever the home says by now."""
        self._require_operator()
        if shown.source and not shown.definition:
            raise NotFound(
                f"the server of {shown.name} is not on record for this user and home: "
                "add the watch again, with --stdio or --from"
            )
        with locked(self.home, LOCK):
            latest = self.store.get(shown.name)
            watch = replace(shown, added=True, unconfirmed="", backlog=latest.backlog, recent=latest.recent)
            self.store.grants.give(watch)
            return self.store.save(watch, error="")

    def forget(self, name: str) -> None:
        with locked(self.home, LOCK):
            if not self.store.remove(watch_name(name)):
                raise NotFound(f"there is no watch {watch_name(name)}: see celldeck fleet list")

    def _require_operator(self) -> None:
        from cells.home import require_operator  # `status` has no use for what this imports

        require_operator(self.home)


def _without_unconfirmed_access(known: Watch, given: dict[str, Any]) -> Watch:
    """An unconfirmed server can be replaced, but adjusting the watch must not confirm it unseen."""
    if not (given.get("server") or given.get("definition")):
        raise Conflict(f"{known.unconfirmed}: first run celldeck fleet confirm {known.name}")
    return replace(known, token_env="", token_file="", preview_seconds=0)


def _has_moved(known: Watch, watch: Watch) -> bool:
    """A program's command line may change, as for a new version, and its items stay the same."""
    return (known.server, known.source) != (watch.server, watch.source)
