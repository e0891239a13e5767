"""Whether a folder's sessions are connected to us. Codex skips, in silence, each hook that the user has not trusted."""

import shlex

from cells.agent.clients.codex.daemon import Daemon
from cells.agent.clients.shared.transcripts import Row, objects_in
from cells.home import Home

UNTRUSTED = "Codex skips our hooks until you trust them with /hooks"


def is_connected(daemon: Daemon, home: Home, folder: str) -> bool:
    """The daemon also runs the sessions of projects that are connected to another home, or to none."""
    return bool(_our_hooks(daemon, home, folder))


def runs_our_hooks(daemon: Daemon, home: Home, folder: str) -> bool:
    return any(
        hook.get("enabled") and hook.get("trustStatus") in ("trusted", "managed")
        for hook in _our_hooks(daemon, home, folder)
        if hook.get("eventName") == "userPromptSubmit"
    )


def _our_hooks(daemon: Daemon, home: Home, folder: str) -> list[Row]:
    ours = f" codex --home {shlex.quote(str(home.root))} "
    listings = objects_in(daemon.call("hooks/list", cwds=[folder]).get("data"))
    hooks = [hook for listing in listings for hook in objects_in(listing.get("hooks"))]
    return [hook for hook in hooks if ours in f"{hook.get('command')} "]
