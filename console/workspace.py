"""What the panes of one console share."""

import threading

from cells.home import Home
from cells.home.sessions import SessionIndex, Sessions


class Workspace:
    def __init__(self, home: Home):
        self.home = home
        self._sessions = Sessions(home)
        self._reading = threading.Lock()
        self.sessions_path = self._sessions.path

    def sessions(self) -> SessionIndex:
        """Every session that is known. Reads files: call it from a worker."""
        with self._reading:
            return self._sessions.all()
